"""`PointTransformerConv` gives other numbers: each node's output is multiplied by its number of neighbours.

PyG 2.2 changed its default aggregation from the mean to the sum that the paper has. Old weights still load.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5332",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2"})],
    workaround='State the aggregation: `aggr="mean"` for the old numbers, or `aggr="add"` for the new.',
    apis=["torch_geometric.nn.PointTransformerConv"],
    triggers=[Trigger("torch_geometric.nn.PointTransformerConv", "not given(aggr)", on_upgrade=True)],
    confirmed={"torch-geometric": "2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.0.3 2.0.4 2.1.0.post1"},
)


GRAPH = Graph(3, [(0, 2), (1, 2)])


def check(conv, graph, cell):
    """With no weights but those of the values, each neighbour gets the same attention."""
    for name, parameter in conv.named_parameters():
        (torch.nn.init.eye_ if name == "lin.weight" else torch.nn.init.zeros_)(parameter)
    conv = cell.place(conv)
    got = on_pyg.per_node(lambda data: conv(data.x, data.x.new_zeros(len(data.x), 3), data.edge_index), graph, cell)
    assert_close(got, graph.reduced(lambda values: sum(values) / len(values) ** 2), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(nn.PointTransformerConv(2, 2, add_self_loops=False), GRAPH, cell)


@given_graphs(GRAPH)
def test_workaround(cell, graph):
    check(nn.PointTransformerConv(2, 2, add_self_loops=False, aggr="mean"), graph, cell)

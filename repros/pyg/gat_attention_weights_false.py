"""`GATConv` returns its attention weights even when `return_attention_weights` is False.

It asks whether the argument is a bool, as TorchScript's overloads do, and not whether it is true.
"""

from statistics import mean

import torch
from torch_geometric.nn import GATConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10596",
    related=["pyg-team/pytorch_geometric#9548"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.8"})],
    workaround="Pass None in place of False.",
    apis=["torch_geometric.nn.GATConv.forward(return_attention_weights)"],
    fix="pyg-team/pytorch_geometric#10596, in 2.8.0",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0"},
    clean={"torch-geometric": "2.8.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger("torch_geometric.nn.GATConv", "call.return_attention_weights == False and not call.unpacked == 2")
    ],
)


def neighbour_means(graph, cell, flag):
    conv = on_pyg.with_unit_weights(GATConv(2, 2, add_self_loops=False), cell)

    def layer(data):
        out = conv(data.x, data.edge_index, return_attention_weights=flag)
        assert_equal(torch.is_tensor(out), True, "whether the result is a tensor")
        return out

    return on_pyg.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_means(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell, False), [[0, 0], [1, 2]], cell)


@BUG.xfail(when=lambda graph: graph.nodes)
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(neighbour_means(graph, cell, False), graph.reduced(mean), cell, scale=4)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(neighbour_means(graph, cell, None), graph.reduced(mean), cell, scale=4)

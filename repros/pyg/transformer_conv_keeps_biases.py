"""`TransformerConv(bias=False)` still adds a bias to its keys, queries and values.

Only the skip connection heeds the option. Since the fix removes those weights, older checkpoints of such a layer do not
load.
"""

import torch
from torch_geometric.nn import TransformerConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10177",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.7"})],
    workaround="Zero the three biases, and freeze them.",
    apis=["torch_geometric.nn.TransformerConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1"},
    fix="pyg-team/pytorch_geometric#10177, in 2.7.0",
    clean={"torch-geometric": "2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.nn.TransformerConv", "bias == False")],
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, zeroed=False):
    """Without biases, features of zero stay zero."""
    conv, zeros = cell.place(TransformerConv(1, 1, bias=False)), [[0]] * graph.num_nodes
    for name, parameter in conv.named_parameters():
        torch.nn.init.constant_(parameter, 0 if zeroed and name.endswith("bias") else 1)
    out = on_pyg.per_node(lambda data: conv(data.x, data.edge_index), graph, cell, cell.tensor(zeros))
    assert_close(out, zeros, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: the biases are zeroed afterwards."""
    check(graph, cell, zeroed=True)

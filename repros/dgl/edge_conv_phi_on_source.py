"""`EdgeConv` applies `phi` to the neighbour, though its formula applies it to the node itself.

The message function reads the source's features for that term.
"""

import torch
from dgl.nn import pytorch as nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2669",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.6"})],
    severity="high",
    workaround="Set the layer's phi to zero, and add a linear layer of the nodes' own features to its output.",
    apis=["dgl.nn.pytorch.EdgeConv"],
    triggers=[Trigger("dgl.nn.EdgeConv")],
    fix="dmlc/dgl#2669",
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1, 2], [4, 0]])


def output(graph, cell, phi):
    """With theta at zero, only phi of the node itself is left."""
    conv = cell.place(nn.EdgeConv(2, 2))
    for weight in conv.parameters():
        torch.nn.init.zeros_(weight)
    conv.phi.weight.data.copy_(phi)
    # A whole graph of DGL 0.4 has no srcdata.
    return on_dgl.per_node(lambda g: conv(g, (g.srcdata if cell.sampled else g.ndata)["x"]), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(output(REPORTED, cell, torch.eye(2)), REPORTED.x, cell)


@BUG.xfail(when=lambda graph: graph.reduced(max) != graph.x)
@given_graphs(where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    assert_close(output(graph, cell, torch.eye(2)), graph.x, cell)


@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    """The call stays: its result is mended."""
    assert_close(output(graph, cell, torch.zeros(2, 2)) + cell.tensor(graph.x), graph.x, cell)

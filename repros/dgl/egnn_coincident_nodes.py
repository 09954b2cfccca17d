"""`EGNNConv` gives NaN gradients when an edge joins two nodes at one position, as every self loop does.

It divides by the square root of the squared distance, whose slope at 0 is infinite.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#7271",
    symptoms=[WrongValue(on={"dgl": ">=0.8.1"})],
    workaround="Remove self loops, and any other edge whose ends coincide.",
    apis=["dgl.nn.EGNNConv"],
    affects=["dgl.nn.EGNNConv", "dgl.nn.pytorch.EGNNConv"],
    only={"fp32": "The slope is infinite in any precision.", "full": "EGNNConv does not take blocks."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

GRAPH = Graph(2, [(0, 1), (1, 0), (1, 1)], x=[[1, 2], [4, 0]])


def check(cell, g):
    position = cell.tensor([[0, 0], [3, 4]], requires_grad=True)
    _, moved = cell.place(dgl.nn.EGNNConv(2, 2, 2))(g, g.ndata["x"], position)
    moved.sum().backward()
    assert_equal(position.grad.isnan().any().item(), False, "whether the gradient holds NaN")


@BUG.xfail
def test_reported(cell):
    check(cell, on_dgl.whole(GRAPH, cell))


def test_workaround(cell):
    check(cell, dgl.remove_self_loop(on_dgl.whole(GRAPH, cell)))

"""On a directed graph, `APPNPConv` scales a message by its source's in-degree, and not by its out-degree.

It uses one normaliser for both ends of an edge. A node with many out-edges then spreads more than it holds.
"""

from dgl.nn import pytorch as nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2324",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.5.3"})],
    workaround="Take each step with a GraphConv that has no weight and no bias.",
    apis=["dgl.nn.pytorch.APPNPConv"],
    fix="dmlc/dgl#2324",
    only={"fp32": "The degree is wrong in any precision.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

# Node 0 sends to all four, so its message is halved.
STAR = Graph(4, [(0, node) for node in range(4)], x=[[2], [0], [0], [0]])


def check(cell, step):
    assert_close(step(on_dgl.structure(STAR, cell.device), cell.tensor(STAR.x)), [[1]] * 4, cell)


@BUG.xfail
def test_reported(cell):
    check(cell, nn.APPNPConv(k=1, alpha=0))


@needs("dgl.nn.pytorch.GraphConv(weight)")
def test_workaround(cell):
    check(cell, nn.GraphConv(1, 1, weight=False, bias=False))

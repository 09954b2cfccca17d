"""`TWIRLSUnfoldingAndAttention` overwrites the edge field `w` and the node fields `h` and `deg` of its graph.

Unlike DGL's other layers, it opens no local scope.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Pass g.local_var(), or call it under g.local_scope().",
    apis=["dgl.nn.TWIRLSUnfoldingAndAttention"],
    affects=["dgl.nn.TWIRLSUnfoldingAndAttention", "dgl.nn.pytorch.TWIRLSUnfoldingAndAttention"],
    only={"fp32": "No result is computed.", "full": "It does not take blocks."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, passed):
    g = on_dgl.whole(Graph(2, [(0, 1), (1, 0)], w=[2, 3]), cell)
    dgl.nn.TWIRLSUnfoldingAndAttention(2, alp=0, lam=1, prop_step=1)(passed(g), g.ndata["x"])
    assert_equal(g.edata["w"].flatten(), [2, 3], "the caller's edge weights")


@BUG.xfail
def test_reported(cell):
    check(cell, lambda g: g)


def test_workaround(cell):
    check(cell, lambda g: g.local_var())

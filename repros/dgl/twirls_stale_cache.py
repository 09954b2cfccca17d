"""`TWIRLSConv` with `num_mlp_before=0` gives the output of its first call for every later graph and input.

It then caches the propagation, which no option asks for and its documentation does not mention.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Set conv.cacheable = False.",
    apis=["dgl.nn.TWIRLSConv"],
    only={"fp32": "The cache is stale in any precision.", "full": "TWIRLSConv does not take blocks."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, conv):
    """On a lone node, one step gives (x + x + x) / 2."""
    g = on_dgl.whole(Graph(1, []), cell)
    assert_close([conv(g, cell.tensor([[x]])) for x in (2, 4)], [[[3]], [[6]]], cell)


def without_weights():
    return dgl.nn.TWIRLSConv(1, 1, 1, prop_step=1, num_mlp_before=0, num_mlp_after=0)


@BUG.xfail
def test_reported(cell):
    check(cell, without_weights())


def test_workaround(cell):
    conv = without_weights()
    conv.cacheable = False
    check(cell, conv)

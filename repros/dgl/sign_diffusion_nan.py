"""With edge weights, the random walk of `SIGNDiffusion` gives NaN to a node without in-edges, and then spreads it.

It divides by the sum of the incoming weights. Without weights, such a node gets 0.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8.1"})],
    workaround='Normalise the weights yourself, and use diffuse_op="raw".',
    apis=["dgl.transforms.SIGNDiffusion"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [5]], w=[2])


def diffused(g, how):
    return dgl.transforms.SIGNDiffusion(1, "x", "out", "w", how)(g).ndata["out_1"]


@BUG.xfail
def test_reported(cell):
    assert_close(diffused(on_dgl.whole(REPORTED, cell), "rw"), [[0], [3]], cell)


def test_workaround(cell):
    g = on_dgl.whole(REPORTED, cell)
    g.edata["w"] = dgl.ops.e_div_v(g, g.edata["w"], dgl.ops.copy_e_sum(g, g.edata["w"]))
    assert_close(diffused(g, "raw"), [[0], [3]], cell)

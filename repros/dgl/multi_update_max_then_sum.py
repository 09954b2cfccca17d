"""`multi_update_all` with `fn.max` and the cross reducer "sum" gives 0 to a node that any one relation misses.

Since dmlc/dgl#3581 a relation gives such a node -inf. That swallows the other relations' results, and is then set to 0.
"""

import dgl.function as fn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Call update_all for each relation, and add up the results yourself.",
    apis=["dgl.DGLGraph.multi_update_all"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    related=["dmlc/dgl#3564", "dmlc/dgl#5873"],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)

AB, BB = ("a", "s", "b"), ("b", "t", "b")
REPORTED = HeteroGraph({"a": 1, "b": 2}, {AB: [(0, 0)], BB: [(0, 1)]}, x={"a": [[5]], "b": [[3], [1]]})


@BUG.xfail
def test_reported(cell):
    g = on_dgl.whole(REPORTED, cell)
    g.multi_update_all(dict.fromkeys([AB, BB], (fn.copy_u("x", "m"), fn.max("m", "out"))), "sum")
    assert_close(g.nodes["b"].data["out"], [[5], [3]], cell)


def test_workaround(cell):
    g = on_dgl.whole(REPORTED, cell)
    for name in "st":
        g.update_all(fn.copy_u("x", "m"), fn.max("m", name), etype=name)
    assert_close(g.nodes["b"].data["s"] + g.nodes["b"].data["t"], [[5], [3]], cell)

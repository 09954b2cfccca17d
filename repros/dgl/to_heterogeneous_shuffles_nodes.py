"""`to_heterogeneous` shuffles the nodes of each type, so a round trip through `to_homogeneous` changes their ids.

It groups them with NumPy's default sort, which is not stable. Whether a few nodes keep their order depends on the
release of NumPy and on the CPU.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2958",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.7"})],
    workaround="Look each node up by dgl.NID, which holds its id in the graph that was given.",
    apis=["dgl.to_heterogeneous"],
    fix="dmlc/dgl#2958",
    only={"fp32": "Features are only copied.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1"},
    clean={"dgl": "0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def even_nodes(cell):
    g = on_dgl.whole(Graph(100, [(0, 1)]), cell, x=cell.tensor(list(range(100))))
    g.ndata[dgl.NTYPE], g.edata[dgl.ETYPE] = cell.ids([0, 1] * 50), cell.ids([0])
    return dgl.to_heterogeneous(g, ["even", "odd"], ["precedes"]).nodes["even"].data


@BUG.xfail
def test_reported(cell):
    assert_equal(even_nodes(cell)["x"], range(0, 100, 2), "the features")


def test_workaround(cell):
    found = even_nodes(cell)
    assert_equal(found["x"][found[dgl.NID].argsort()], range(0, 100, 2), "the features")

"""`to_homogeneous` fails on a graph in which no relation has edges. So does `g["a", :, "b"]`.

The fields to combine are read from the relations that have edges, and stay None.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#7826",
    symptoms=[Raises("TypeError", r"'NoneType' has no len", on={"dgl": ">=0.7"})],
    workaround="Build a graph without edges from the number of nodes.",
    apis=["dgl.to_homogeneous"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)

REPORTED = HeteroGraph({"a": 1, "b": 1}, {("a", "s", "b"): [], ("b", "u", "a"): []})


@BUG.xfail
def test_reported(cell):
    assert_equal(dgl.to_homogeneous(on_dgl.whole(REPORTED, cell)).num_nodes(), 2, "the number of nodes")


def test_workaround(cell):
    typed = on_dgl.whole(REPORTED, cell)
    assert_equal(dgl.graph(([], []), num_nodes=typed.num_nodes()).num_nodes(), 2, "the number of nodes")

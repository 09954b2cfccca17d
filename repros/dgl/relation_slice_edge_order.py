"""On a graph that is held as CSR or CSC, the edges of `g["a", :, "b"]` get each other's features.

The joined relation takes its edges in the order of storage, and their features in the order of their ids.
"""

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    workaround='Slice g.formats("coo").',
    apis=["dgl.DGLGraph.formats"],
    affects=["dgl.DGLGraph.formats", "dgl.merge", "dgl.to_block", "dgl.to_simple"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={
        "dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

AS, AT = ("a", "s", "b"), ("a", "t", "b")
REPORTED = HeteroGraph({"a": 3, "b": 1}, {AS: [(1, 0), (0, 0)], AT: [(2, 0)]}, w={AS: [20, 10], AT: [30]})


def weight_by_source(cell, form):
    joined = on_dgl.whole(REPORTED, cell).formats(form)["a", :, "b"]
    return joined.edata["w"][joined.edges()[0].argsort()]


@BUG.xfail
def test_reported(cell):
    assert_equal(weight_by_source(cell, "csr"), [10, 20, 30], "the weights")


def test_workaround(cell):
    assert_equal(weight_by_source(cell, "coo"), [10, 20, 30], "the weights")

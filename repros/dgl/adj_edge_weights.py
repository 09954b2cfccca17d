"""`g.adj(eweight_name=...)` fails on any graph with one relation.

It looks the weights up by relation, as if `edata` gave a dict, and so indexes a tensor with three strings.
"""

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("IndexError", r"too many indices", on={"dgl": ">=1.1"})],
    workaround="Call dgl.sparse.val_like(g.adj(), g.edata[name]).",
    apis=["dgl.DGLGraph.adj(eweight_name)"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], w=[3])


@BUG.xfail
def test_reported(cell):
    on_dgl.sparse_library()
    assert_close(on_dgl.whole(REPORTED, cell).adj(eweight_name="w").to_dense(), [[0, 3], [0, 0]], cell)


def test_workaround(cell):
    g = on_dgl.whole(REPORTED, cell)
    assert_close(on_dgl.sparse_library().val_like(g.adj(), g.edata["w"]).to_dense(), [[0, 3], [0, 0]], cell)

"""`g.adj(transpose=True)` silently gives the transpose of what it gave, and so does `transpose=False`.

DGL 0.7 swapped the meaning of the flag along with its default, so only calls that pass it changed. DGL 1.1 removed it.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#3045",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"dgl": ">=0.7,<1.1"})],
    workaround="Leave the flag out, which gives a row for each source, and transpose the result yourself.",
    apis=["dgl.DGLGraph.adj(transpose)"],
    requires={"dgl": ">=0.5"},
    retired=["dgl.DGLGraph.adj(transpose)"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"],
            "given(transpose)",
            data="the graph is directed",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Fixed dtype: the matrix is always of float32.",
        "full": "No graph: the flag alone decides which way round it is.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4"},
    clean={"dgl": "0.5.3 0.6.0"},
)


A_ROW_FOR_EACH_DESTINATION = [[0, 0], [1, 0]]


@BUG.xfail
def test_reported(cell):
    g = dgl.graph((cell.ids([0]), cell.ids([1])))
    assert_equal(g.adj(transpose=False).to_dense(), A_ROW_FOR_EACH_DESTINATION)


def test_workaround(cell):
    g = dgl.graph((cell.ids([0]), cell.ids([1])))
    assert_equal(g.adj().t().to_dense(), A_ROW_FOR_EACH_DESTINATION)

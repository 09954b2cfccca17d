"""`g.from_networkx(...)` and `g.from_scipy_sparse_matrix(...)` no longer fill a graph.

Since DGL 0.5, functions make a new graph instead.
"""

import dgl
import networkx

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="spindro/GINN#2",
    related=["dbgannon/graphs#2", "yangji9181/HNE#14"],
    mistake=True,
    symptoms=[
        Raises("DGLError", r"DGLGraph\.from_(networkx|scipy_sparse_matrix) is deprecated", on={"dgl": ">=0.5"}),
        Raises(
            "AttributeError",
            r"'DGL(Hetero)?Graph' object has no attribute 'from_(networkx|scipy_sparse_matrix)'",
            in_own_code=True,
            on={"dgl": ">=0.5"},
        ),
    ],
    workaround="Write `g = dgl.from_networkx(graph)` or `g = dgl.from_scipy(matrix)`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    g = dgl.DGLGraph()
    g.from_networkx(networkx.path_graph(2))
    assert_equal(g.num_edges(), 2)


def test_workaround(cell):
    assert_equal(dgl.from_networkx(networkx.path_graph(2)).num_edges(), 2)

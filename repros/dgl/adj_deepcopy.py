"""`deepcopy` fails on the matrix from `g.adj()`, and so on any model that keeps one.

`adj` now returns a `dgl.sparse` matrix, whose C++ class cannot be serialised. It used to return a torch tensor.
"""

import copy

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"Cannot serialize custom bound C\+\+ class|__getstate__",
            through=["deepcopy"],
            on={"dgl": ">=1.1"},
        )
    ],
    severity="low",
    workaround="Keep and copy the graph, and call adj() on the copy.",
    apis=["dgl.DGLGraph.adj"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"],
            data="the matrix, or a model that keeps it, is deep-copied",
        )
    ],
    only={"fp32": "No floats: adj() reads the structure alone, and fills in ones."},
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4"},
)


def check(graph, cell, copied_matrix):
    on_dgl.sparse_library()
    for g in on_dgl.parts(graph, cell):
        assert_equal(copied_matrix(g).to_dense(), g.adj().to_dense(), "the copy")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1)]), cell, lambda g: copy.deepcopy(g.adj()))


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: copy.deepcopy(g.adj()))


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda g: copy.deepcopy(g).adj())

"""`g.adj().to_dense()` counts parallel edges once, though the same matrix counts them all in a product.

Since `adj` returns a `dgl.sparse` matrix, `to_dense` assigns the entries, where torch's sparse tensor added them up.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1"})],
    severity="medium",
    workaround="Call g.adj().coalesce().to_dense().",
    apis=["dgl.DGLGraph.adj"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"],
            data="the graph has parallel edges, and the matrix is made dense",
        )
    ],
    only={"fp32": "No floats: adj() reads the structure alone, and fills in ones."},
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4"},
)


def check(graph, cell, prepare=lambda matrix: matrix):
    on_dgl.sparse_library()
    for g in on_dgl.parts(graph, cell):
        assert_equal(prepare(g.adj()).to_dense().sum(), g.num_edges(), "the sum of the matrix")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1), (0, 1), (1, 0)]), cell)


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda matrix: matrix.coalesce())

"""`block.adj()` has a column for each source node, so a product with it has rows for nodes that are no destinations.

Its shape comes from `num_nodes` of the destination's type, and in a block that name finds the sources first.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2986",
    symptoms=[WrongValue(on={"dgl": ">=1.1"}, cells=["sampled"])],
    severity="medium",
    workaround="Build the matrix with dgl.sparse.from_coo, and give it the shape.",
    apis=["dgl.DGLGraph.adj(eweight_name)"],
    triggers=[Trigger(["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"], data="the graph is a block")],
    only={"fp32": "No floats: adj() reads the structure alone, and fills in ones."},
    confirmed={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)])


def check(graph, cell, matrix):
    on_dgl.sparse_library()
    for g in on_dgl.parts(graph, cell):
        edges = on_dgl.edge_list(g)
        right = [[edges.count((u, v)) for v in range(g.num_dst_nodes())] for u in range(g.num_src_nodes())]
        assert_equal(matrix(g).coalesce().to_dense(), right, "the matrix")


def with_shape(g):
    return on_dgl.sparse_library().from_coo(*g.edges(), shape=(g.num_src_nodes(), g.num_dst_nodes()))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g: g.adj())


@BUG.xfail(when=lambda graph: any(u != v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.adj())


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, with_shape)

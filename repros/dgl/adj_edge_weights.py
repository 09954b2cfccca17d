"""`g.adj(eweight_name=...)` fails on any graph with one relation.

It looks the weights up by relation, as if `edata` gave a dict, and so indexes a tensor with three strings.
"""

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("IndexError", r"too many indices", on={"dgl": ">=1.1"})],
    severity="low",
    workaround="Call dgl.sparse.val_like(g.adj(), g.edata[name]).",
    apis=["dgl.DGLGraph.adj(eweight_name)"],
    triggers=[Trigger("dgl.DGLGraph.adj", "eweight_name is not None", data="the graph has one relation")],
    confirmed={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], w=[3])


def check(graph, cell, weighted_matrix):
    on_dgl.sparse_library()
    g, graph = on_dgl.loaded(graph, cell)
    weights = dict(zip(graph.edges, graph.w))
    right = [[weights.get((u, v), 0) for v in graph.nodes] for u in graph.nodes]
    assert_close(weighted_matrix(g).to_dense(), right, cell)


def is_simple(graph):
    return len(set(graph.edges)) == len(graph.edges)  # See adj_dense_parallel_edges.


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g: g.adj(eweight_name="w"))


@BUG.xfail
@given_graphs(where=is_simple)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.adj(eweight_name="w"))


@given_graphs(REPORTED, where=is_simple)
def test_workaround(cell, graph):
    check(graph, cell, lambda g: on_dgl.sparse_library().val_like(g.adj(), g.edata["w"]))

"""`khop_adj` counts the paths from v to u where it should count those from u to v.

DGL 0.7 reversed the meaning of `adj`'s `transpose` flag, and `khop_adj` went on to ask for the transposed matrix.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5754",
    symptoms=[WrongValue(on={"dgl": ">=0.7,<1.1.1"})],
    severity="medium",
    workaround="Count the edges of khop_graph.",
    apis=["dgl.khop_adj", "dgl.khop_graph"],
    triggers=[Trigger("dgl.khop_adj", data="the graph is directed")],
    fix="dmlc/dgl#5754",
    only={"fp32": "No floats: it counts paths, and reads no features."},
    requires={"dgl": ">=0.5"},  # Until then, DGL's matrices had a row for each destination.
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def counts(pairs, graph):
    return [[pairs.count((u, v)) for v in graph.nodes] for u in graph.nodes]


def two_hops(graph):
    return [(u, v) for u, middle in graph.edges for start, v in graph.edges if start == middle]


@BUG.xfail
def test_reported(cell):
    g, graph = on_dgl.loaded(Graph(3, [(0, 1), (1, 2)]), cell)
    assert_equal(dgl.khop_adj(g, 2), counts(two_hops(graph), graph))


@BUG.xfail(when=lambda graph: sorted(two_hops(graph)) != sorted((v, u) for u, v in two_hops(graph)))
@given_graphs()
def test_any_graph(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_equal(dgl.khop_adj(g, 2), counts(two_hops(graph), graph))


@given_graphs()
def test_workaround(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    paths = on_dgl.edge_list(dgl.khop_graph(g.cpu(), 2))
    assert_equal(counts(paths, graph), counts(two_hops(graph), graph))

"""`add_reverse_edges` gives fewer than twice the edges, so edge `i + E` is no longer the reverse of edge `i`.

Since DGL 0.8 it leaves self loops single by default.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3701",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Pass `exclude_self=False`. `dgl.add_edges(g, dst, src)` works on every release.",
    apis=["dgl.add_reverse_edges"],
    requires={"dgl": ">=0.5"},
    triggers=[
        Trigger("dgl.add_reverse_edges", "not given(exclude_self)", data="the graph has self loops", on_upgrade=True)
    ],
    only={"fp32": "No floats: only the edges are compared."},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


GRAPH = Graph(2, [(0, 0), (0, 1)])


def both_ways(graph):
    return graph.edges + [(v, u) for u, v in graph.edges]


@BUG.xfail
def test_reported(cell):
    g, graph = on_dgl.loaded(GRAPH, cell)
    assert_equal(on_dgl.edge_list(dgl.add_reverse_edges(g)), both_ways(graph))


@BUG.xfail(when=lambda graph: any(u == v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_equal(on_dgl.edge_list(dgl.add_reverse_edges(g)), both_ways(graph))


@given_graphs(GRAPH, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    src, dst = g.edges()
    assert_equal(on_dgl.edge_list(dgl.add_edges(g, dst, src)), both_ways(graph))

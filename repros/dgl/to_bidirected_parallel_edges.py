"""`to_bidirected` refuses a graph with parallel edges, though it merges such edges anyway.

A check for a simple graph outlived the implementation that needed it.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3630",
    symptoms=[Raises("AssertionError", r"to_bidirected only support simple graph", on={"dgl": ">=0.5,<0.8"})],
    workaround="Call dgl.to_simple first.",
    severity="low",
    apis=["dgl.to_bidirected", "dgl.to_simple"],
    triggers=[Trigger("dgl.to_bidirected", data="the graph has parallel edges")],
    fix="dmlc/dgl#3630",
    only={
        "cpu": "One device: it takes CPU graphs only.",
        "fp32": "No floats: it returns the structure, and drops the features.",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, prepare=lambda g: g):
    g, graph = on_dgl.loaded(graph, cell)
    g = dgl.to_bidirected(prepare(g))
    assert_equal(sorted(on_dgl.edge_list(g)), sorted({*graph.edges, *zip(graph.dst, graph.src)}), "the list of edges")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1), (0, 1)]), cell)


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, dgl.to_simple)

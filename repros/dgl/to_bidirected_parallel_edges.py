"""`to_bidirected` refuses a graph with parallel edges, though it merges such edges anyway.

A check for a simple graph outlived the implementation that needed it.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3630",
    symptoms=[Raises("AssertionError", r"to_bidirected only support simple graph", on={"dgl": ">=0.5,<0.8"})],
    workaround="Call dgl.to_simple first.",
    apis=["dgl.to_bidirected", "dgl.to_simple"],
    fix="dmlc/dgl#3630",
    only={"cpu": "It takes CPU graphs only.", "fp32": "No feature is computed.", "full": "It does not take blocks."},
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, prepare=lambda g: g):
    g = dgl.to_bidirected(prepare(on_dgl.structure(graph)))
    assert_equal(sorted(on_dgl.edge_list(g)), sorted({*graph.edges, *zip(graph.dst, graph.src)}), "the list of edges")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1), (0, 1)]))


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, dgl.to_simple)

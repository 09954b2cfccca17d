"""`sample_neighbors` with `exclude_edges` gives fewer edges than the fanout, though enough are eligible.

It samples from all edges first, and removes the excluded ones afterwards.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4778",
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Sample from dgl.remove_edges(g, excluded).",
    apis=["dgl.sampling.sample_neighbors(exclude_edges)"],
    only={"fp32": "No feature is computed.", "sampled": "The fault is the sampler's."},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)])


def excluding(g, seeds):
    return dgl.sampling.sample_neighbors(g, seeds, 1, exclude_edges=seeds.new_tensor([0]))


def check(graph, cell, sample):
    g, seeds = on_dgl.structure(graph, cell.device), cell.ids(graph.dst[:1])
    counts = {sample(g, seeds).num_edges() for _ in range(32)}  # The pinned graph hides it once in 2**32 runs.
    assert_equal(sorted(counts), [min(1, graph.in_degrees[graph.dst[0]] - 1)], "the set of edge counts")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, excluding)


@BUG.xfail(when=lambda graph: graph.in_degrees[graph.dst[0]] > 1)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, excluding)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, lambda g, seeds: dgl.sampling.sample_neighbors(dgl.remove_edges(g, [0]), seeds, 1))

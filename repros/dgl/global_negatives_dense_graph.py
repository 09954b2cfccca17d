"""Global negative sampling kills the process on a graph with more edges than pairs of nodes, and raises with as many.

It counts parallel edges in the share of pairs that are taken. Above 1, that makes the number of draws negative.
"""

import dgl

from gnnrepro import Bug, Crashes, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Crashes(on={"dgl": ">=0.8"}),
        Raises("IndexError", r"index -1 is out of bounds", on={"dgl": ">=0.8"}, label="as many"),
    ],
    severity="medium",
    workaround="Sample from dgl.to_simple(g), unless that graph is complete.",
    apis=["dgl.sampling.global_uniform_negative_sampling"],
    triggers=[
        Trigger(
            ["dgl.sampling.global_uniform_negative_sampling", "dgl.dataloading.negative_sampler.GlobalUniform"],
            data="the graph has as many edges as pairs of nodes, or more",
        )
    ],
    only={
        "cpu": "One device: to_simple, the way out, needs a CPU.",
        "fp32": "No floats: it draws pairs of node ids.",
        "sampled": "The sampler: it is the one that draws the negatives.",
    },
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def copies(count):
    return Graph(2, [(0, 1)] * count)


def check(graph, prepare=lambda g: g):
    """So many samples are asked for that every free pair is drawn."""
    g = prepare(on_dgl.structure(graph))
    u, v = dgl.sampling.global_uniform_negative_sampling(g, 50 * (graph.num_nodes - 1) ** 2 + 1)
    free = [(a, b) for a in graph.nodes for b in graph.nodes if a != b and (a, b) not in graph.edges]
    assert_equal(sorted(zip(u.tolist(), v.tolist())), free, "the pairs")


@BUG.xfail
def test_reported(cell):
    check(copies(5))


@BUG.xfail("as many")
def test_as_many_edges_as_pairs(cell):
    check(copies(4))


@given_graphs(copies(5), where=lambda graph: len(set(graph.edges)) < graph.num_nodes**2)
def test_workaround(cell, graph):
    check(graph, dgl.to_simple)

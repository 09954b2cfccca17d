"""On a graph with several relations, the blocks of `LaborSampler` lack the weights that importance sampling needs.

They are assigned into the dict that `edata` returns, which is a copy. The sum over sampled neighbours is then biased.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4241"],
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    severity="medium",
    workaround="Call dgl.sampling.sample_labors, which returns the weights.",
    apis=["dgl.dataloading.LaborSampler"],
    triggers=[
        Trigger("dgl.dataloading.LaborSampler", "importance_sampling != 0", data="the graph has several relations")
    ],
    only={
        "fp32": "Fixed dtype: only ids go in, and the weights come out in float32.",
        "sampled": "The sampler: the fault is in LaborSampler.",
    },
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = HeteroGraph({"a": 2, "b": 1}, {("a", name, "b"): [(0, 0), (1, 0)] for name in "st"})


def check(graph, cell, weights):
    """The fan-out takes every edge, so each weighs 1."""
    g = on_dgl.structure(graph, cell.device)
    seeds, fanout = {kind: g.nodes(kind) for _, _, kind in graph.edges}, max(map(len, graph.edges.values()))
    right = [[1] * len(graph.edges[key]) for key in g.canonical_etypes]
    assert_close(weights(g, seeds, fanout), right, cell, "the weights")


def in_the_block(g, seeds, fanout):
    _, _, (block,) = dgl.dataloading.LaborSampler([fanout], importance_sampling=1).sample(g, seeds)
    return [block.edges[key].data.get("edge_weights") for key in g.canonical_etypes]


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, in_the_block)


@BUG.xfail(when=lambda graph: len(graph.edges) > 1)
@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_any_graph(cell, graph):
    check(graph, cell, in_the_block)


@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_workaround(cell, graph):
    check(graph, cell, lambda g, seeds, fanout: dgl.sampling.sample_labors(g, seeds, fanout, importance_sampling=1)[1])

"""`LaborSampler` gives edges each other's probabilities, unless the graph's edges are sorted by destination.

It looks `prob` up by an edge's position in the CSC matrix, and not by its id. Sampling is then biased in silence, and
may draw an edge whose probability is 0.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    severity="high",
    workaround='Sort the edges first, with dgl.reorder_graph(g, edge_permute_algo="dst").',
    apis=["dgl.dataloading.LaborSampler"],
    affects=["dgl.dataloading.LaborSampler", "dgl.sampling.sample_labors"],
    triggers=[
        Trigger(
            ["dgl.dataloading.LaborSampler", "dgl.sampling.sample_labors"],
            "prob is not None",
            data="the graph's edges are not sorted by destination",
        )
    ],
    only={
        "fp32": "Fixed dtype: the sampler takes its probabilities in float32 or float64 alone.",
        "sampled": "The sampler: the fault is in LaborSampler.",
    },
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(4, [(0, 3), (1, 2), (0, 2), (1, 3)], w=[1, 1, 0, 0])


def check(graph, cell, prepare=lambda g: g):
    """An edge whose weight is 0 gets a probability so small that it is never drawn, and any other gets 1."""
    g = prepare(on_dgl.whole(graph, cell, w=cell.tensor([1 if w else 1e-12 for w in graph.w])))
    seeds = cell.ids(sorted({v for v, w in zip(graph.dst, graph.w) if w}))
    sampler = dgl.dataloading.LaborSampler([1], prob="w")
    drawn = torch.cat([sampler.sample(g, seeds)[2][0].edata["w"] for _ in range(32)])
    assert_equal(int((drawn < 1).sum()), 0, "the number of unlikely edges drawn")


def by_destination(g):
    return dgl.reorder_graph(g, edge_permute_algo="dst")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: 0 in graph.w and graph.dst != sorted(graph.dst))
@given_graphs(REPORTED, where=lambda graph: any(graph.w))
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: any(graph.w))
def test_workaround(cell, graph):
    """The call stays: its graph is sorted."""
    check(graph, cell, by_destination)

"""`LaborSampler` draws edges whose probability is 0.

A weight of 0 in `prob` gives 0/0 in the variance by which C++ scales the probabilities of that node's edges.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.0,<1.1.2"})],
    severity="medium",
    workaround="Remove those edges from the graph.",
    apis=["dgl.dataloading.LaborSampler"],
    triggers=[Trigger("dgl.dataloading.LaborSampler", "prob is not None", data="an edge has a probability of 0")],
    fix="dmlc/dgl#5885, a change for speed that mends this on the way",
    only={
        "fp32": "Fixed dtype: the sampler takes its probabilities in float32 or float64 alone.",
        "sampled": "The sampler: the fault is in LaborSampler.",
    },
    confirmed={"dgl": "1.0.4 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.3.0"},
)

REPORTED = Graph(5, [(1, 0), (2, 0), (3, 0), (4, 0)], w=[1, 0, 1, 0])


def drawn(g, seeds, times):
    sampler = dgl.dataloading.LaborSampler([1], prob="w")
    return sorted({edge for _ in range(times) for edge in sampler.sample(g, seeds)[2][0].edata[dgl.EID].tolist()})


def with_probabilities(graph, cell):
    return on_dgl.whole(graph, cell, w=cell.tensor([abs(w) for w in graph.w]))


@BUG.xfail
def test_reported(cell):
    assert_equal(drawn(with_probabilities(REPORTED, cell), cell.ids([0]), 64), [0, 2], "the edges")


@BUG.xfail(when=lambda graph: 0 in graph.w)
@given_graphs(REPORTED, where=lambda graph: any(graph.w))
def test_any_graph(cell, graph):
    dst, src, w = zip(*sorted(zip(graph.dst, graph.src, graph.w)))  # See labor_misplaces_probabilities.
    graph = Graph(graph.num_nodes, list(zip(src, dst)), w=w)
    seeds = sorted({v for v, weight in zip(dst, w) if weight})  # The draw is undefined for any other node.
    edges = drawn(with_probabilities(graph, cell), cell.ids(seeds), 16)
    assert_equal([edge for edge in edges if not graph.w[edge]], [], "the drawn edges whose probability is 0")


def test_workaround(cell):
    """The call stays: its graph loses those edges."""
    g = dgl.remove_edges(with_probabilities(REPORTED, cell), cell.ids([1, 3]), store_ids=True)
    assert_equal(g.edata[dgl.EID][drawn(g, cell.ids([0]), 64)], [0, 2], "the edges")

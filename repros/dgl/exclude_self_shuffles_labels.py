"""With `exclude="self"`, the edges of a link loader's batch get each other's labels, features and ids.

The sampler sorts the excluded ids in place. They are the very tensor by which the pair graph later looks up its edges'
data, so any batch that is not in order is hit. "reverse_types" hands that tensor on too.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    severity="high",
    workaround="Pass exclude=torch.clone, which excludes a copy of the batch's ids.",
    apis=["dgl.dataloading.as_edge_prediction_sampler"],
    triggers=[
        Trigger(
            ["dgl.dataloading.as_edge_prediction_sampler", "dgl.dataloading.EdgePredictionSampler"],
            "exclude in ('self', 'reverse_types')",
            data="the seeds are shuffled, and labels or ids are read from the pair graph's edges",
        )
    ],
    only={
        "cpu": "One device: that sort is the CPU sampler's.",
        "sampled": "The sampler: it is the one that sorts the ids.",
    },
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(3, [(0, 1), (1, 2)], w=[10, 20])


def labels(graph, cell, exclude):
    """Of one batch, which has the edges from last to first."""
    sampler = dgl.dataloading.as_edge_prediction_sampler(dgl.dataloading.NeighborSampler([-1]), exclude)
    seeds = torch.arange(len(graph.edges)).flip(0)
    ((_, pairs, _),) = dgl.dataloading.DataLoader(on_dgl.whole(graph, cell), seeds, sampler, batch_size=len(seeds))
    nodes = pairs.ndata[dgl.NID].tolist()
    assert_equal([(nodes[u], nodes[v]) for u, v in on_dgl.edge_list(pairs)], graph.edges[::-1], "the pairs")
    return pairs.edata["w"]


@BUG.xfail
def test_reported(cell):
    assert_equal(labels(REPORTED, cell, "self"), [20, 10], "the labels")


@BUG.xfail(when=lambda graph: graph.w != graph.w[::-1])
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(labels(graph, cell, "self"), graph.w[::-1], "the labels")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(labels(graph, cell, torch.clone), graph.w[::-1], "the labels")

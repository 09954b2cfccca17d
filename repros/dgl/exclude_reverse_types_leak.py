"""With `exclude="reverse_types"`, the edges to be predicted stay in the blocks, and leak their labels.

When a batch has edges of both a relation and its reverse, each one's excluded ids overwrite the other's.
"""

import dgl
import torch
from dgl.dataloading import NeighborSampler, as_edge_prediction_sampler

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5532",
    symptoms=[WrongValue(on={"dgl": ">=0.8,<1.1"})],
    severity="high",
    workaround="Pass as `exclude` a function that gives both relations the ids of both.",
    apis=["dgl.dataloading.as_edge_prediction_sampler"],
    triggers=[
        Trigger(
            ["dgl.dataloading.as_edge_prediction_sampler", "dgl.dataloading.EdgePredictionSampler"],
            "exclude == 'reverse_types'",
            data="a batch has edges of both a relation and its reverse",
        )
    ],
    fix="dmlc/dgl#5532",
    only={
        "fp32": "No floats: what leaks is which edges a block has.",
        "sampled": "The sampler: only it excludes edges.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4"},
    clean={"dgl": "1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AB, BA = ("a", "likes", "b"), ("b", "liked", "a")


def leaked(graph, cell, exclude="reverse_types"):
    both_ways = HeteroGraph(dict.fromkeys("ab", graph.num_nodes), {AB: graph.edges, BA: [e[::-1] for e in graph.edges]})
    sampler = as_edge_prediction_sampler(NeighborSampler([-1]), exclude, reverse_etypes={AB: BA, BA: AB})
    _, _, (block,) = sampler.sample(on_dgl.structure(both_ways, cell.device), {AB: cell.ids([0]), BA: cell.ids([1])})
    return [(key[1], edge) for key in (AB, BA) for edge in block.edges[key].data[dgl.EID].tolist() if edge < 2]


@BUG.xfail
def test_reported(cell):
    assert_equal(leaked(Graph(2, [(0, 1), (1, 0)]), cell), [], "the list of leaked edges")


@BUG.xfail(when=lambda graph: True)
@given_graphs(where=lambda graph: len(graph.edges) > 1)
def test_any_graph(cell, graph):
    assert_equal(leaked(graph, cell), [], "the list of leaked edges")


@given_graphs(where=lambda graph: len(graph.edges) > 1)
def test_workaround(cell, graph):
    assert_equal(leaked(graph, cell, lambda ids: dict.fromkeys(ids, torch.cat([ids[AB], ids[BA]]))), [])

"""On a graph with int32 ids, `NeighborSampler` gives wrong neighbours from the second batch on.

The fused sampler keeps a table of node ids between batches. Python resets it as int64, while C++ fills it as int32,
so stale entries survive. From DGL 2.0 that path runs only with several threads.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl, threads

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1.2"})],
    severity="high",
    workaround="Sample from g.long(), or pass fused=False.",
    apis=["dgl.dataloading.NeighborSampler", "dgl.dataloading.DataLoader"],
    triggers=[
        Trigger(
            [
                "dgl.dataloading.NeighborSampler",
                "dgl.dataloading.MultiLayerNeighborSampler",
                "dgl.dataloading.MultiLayerFullNeighborSampler",
            ],
            "fused != False",
            beside=["dgl.DGLGraph.int", "torch.int32"],
            data="the graph has int32 ids",
        )
    ],
    only={
        "cpu": "One device: the fused sampler is for CPUs.",
        "fp32": "No floats: it is the ids of a block's sources that are wrong.",
        "sampled": "The sampler: the fault is in its fused path.",
    },
    confirmed={"dgl": "1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1"},
)

REPORTED = Graph(5, [(2, 4)])


def sampled_edges(graph, idtype):
    g, found = on_dgl.structure(graph, idtype=idtype), []
    sampler = dgl.dataloading.NeighborSampler([-1])
    with threads(2):
        for sources, seeds, (block,) in dgl.dataloading.DataLoader(g, g.nodes(), sampler, batch_size=2):
            source_of = dict(enumerate(sources.tolist()))  # A stale entry may even lie outside the block.
            found += [(source_of.get(u, -1), int(seeds[v])) for u, v in on_dgl.edge_list(block)]
    return sorted(found)


@BUG.xfail
def test_reported(cell):
    assert_equal(sampled_edges(REPORTED, torch.int32), [(2, 4)], "the list of edges")


@BUG.xfail(when=lambda graph: any(v > 1 for v in graph.dst))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_equal(sampled_edges(graph, torch.int32), sorted(graph.edges), "the list of edges")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(sampled_edges(graph, torch.int64), sorted(graph.edges), "the list of edges")

"""With a seed repeated in a batch, the block's rows no longer line up with the seeds.

`to_block` expects unique destinations. It drops the repeat, or from DGL 1.1 keeps a row for it that gets no messages.
The fused sampler is right, but from DGL 2.0 it runs only with several threads, and a loader's worker has one.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4512",
    related=["dmlc/dgl#4583", "dmlc/dgl#4737"],
    symptoms=[
        Raises("DGLError", r"Expected data to have \d+ rows", through=["update_all"], on={"dgl": ">=0.5,<1.1"}),
        WrongValue(on={"dgl": ">=1.1,<1.1.2 || >=2.0"}),
    ],
    severity="medium",
    workaround="Sample seeds.unique(return_inverse=True), and index the output with the inverse.",
    apis=["dgl.dataloading.MultiLayerNeighborSampler"],
    triggers=[
        Trigger(
            [
                "dgl.dataloading.NeighborSampler",
                "dgl.dataloading.MultiLayerNeighborSampler",
                "dgl.dataloading.MultiLayerFullNeighborSampler",
            ],
            data="a seed is repeated within a batch",
        )
    ],
    only={"sampled": "The sampler: only a batch has seeds to repeat."},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "1.1.2 1.1.3"},
)

REPORTED = Graph(4, [(2, 0), (3, 1)], x=[[0], [10], [20], [30]])


def maxima(graph, cell, seeds):
    loading = dgl.dataloading
    loader = loading.DataLoader if hasattr(loading, "NeighborSampler") else loading.NodeDataLoader  # Renamed in 0.8.
    sampler = loading.MultiLayerNeighborSampler([-1])
    ((nodes, _, (block,)),) = loader(on_dgl.structure(graph), seeds, sampler, batch_size=len(seeds))
    block = block.to(cell.device)
    block.srcdata["x"] = on_dgl.whole(graph, cell).ndata["x"][nodes]
    block.update_all(fn.copy_u("x", "m"), fn.max("m", "out"))
    return block.dstdata["out"]


@BUG.xfail
def test_reported(cell):
    assert_close(maxima(REPORTED, cell, torch.tensor([0, 0, 1])), [[20], [20], [30]], cell)


@BUG.xfail(when=lambda graph: len(set(graph.dst)) < len(graph.dst))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(maxima(graph, cell, torch.tensor(graph.dst)), [graph.reduced(max)[v] for v in graph.dst], cell)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    seeds, inverse = torch.tensor(graph.dst).unique(return_inverse=True)
    assert_close(maxima(graph, cell, seeds)[inverse], [graph.reduced(max)[v] for v in graph.dst], cell)

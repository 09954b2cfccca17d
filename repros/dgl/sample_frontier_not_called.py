"""A `BlockSampler` of your own that defines `sample_frontier` raises NotImplementedError.

Since DGL 0.8 the base class no longer builds blocks from frontiers, and `sample_blocks` is the method to write.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3665",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises("NotImplementedError", r"^raise NotImplementedError$", through=["sample_blocks"], on={"dgl": ">=0.8"})
    ],
    workaround="Define `sample_blocks`, which returns the input nodes, the seeds and a block for each frontier.",
    apis=["dgl.dataloading.BlockSampler"],
    triggers=[
        Trigger(
            "dgl.dataloading.BlockSampler",
            "defines('sample_frontier') and not defines('sample_blocks') and not defines('sample')",
        )
    ],
    only={"fp32": "No floats: the graph has no features.", "sampled": "The sampler: it is about writing one."},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


def check(sampler, cell):
    loading = dgl.dataloading
    loader = getattr(loading, "NodeDataLoader", None) or loading.DataLoader
    ((_, _, (block,)),) = loader(on_dgl.structure(Graph(3, [(1, 0), (2, 0)])), torch.tensor([0]), sampler, batch_size=1)
    assert_equal(block.to(cell.device).num_edges(), 2, "the number of edges")


@BUG.xfail
def test_reported(cell):
    class AllNeighbours(dgl.dataloading.BlockSampler):
        def sample_frontier(self, block_id, g, seed_nodes):
            return dgl.sampling.sample_neighbors(g, seed_nodes, -1)

    check(AllNeighbours(1, False), cell)


@needs("dgl.dataloading.BlockSampler.sample")
def test_workaround(cell):
    class AllNeighbours(dgl.dataloading.BlockSampler):
        def sample_blocks(self, g, seed_nodes, exclude_eids=None):
            block = dgl.to_block(dgl.sampling.sample_neighbors(g, seed_nodes, -1), seed_nodes)
            return block.srcdata[dgl.NID], seed_nodes, [block]

    check(AllNeighbours(), cell)

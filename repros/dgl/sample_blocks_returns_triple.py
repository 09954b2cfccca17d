"""`blocks = sampler.sample_blocks(g, seeds)` no longer gives blocks, so `blocks[0]` is a tensor of node ids.

Since DGL 0.8 it returns the input nodes, the output nodes and the blocks.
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
        Raises(
            "AttributeError",
            r"'Tensor' object has no attribute '(srcdata|num_src_nodes|number_of_src_nodes)'",
            through=["blocks"],
            on={"dgl": ">=0.8"},
        )
    ],
    workaround="Unpack all three: `input_nodes, output_nodes, blocks = sampler.sample_blocks(g, seeds)`.",
    apis=["dgl.dataloading.MultiLayerNeighborSampler"],
    affects=["dgl.dataloading.MultiLayerNeighborSampler", "dgl.dataloading.MultiLayerFullNeighborSampler"],
    triggers=[
        Trigger(
            [
                "dgl.dataloading.MultiLayerNeighborSampler.sample_blocks",
                "dgl.dataloading.MultiLayerFullNeighborSampler.sample_blocks",
            ],
            "unpacked() != 3",
            data="the result is taken for the blocks",
            on_upgrade=True,
        )
    ],
    only={"fp32": "No floats: the graph has no features.", "sampled": "The sampler: it is about what one returns."},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


GRAPH = Graph(3, [(1, 0)])


@BUG.xfail
def test_reported(cell):
    sampler = dgl.dataloading.MultiLayerNeighborSampler([5])
    blocks = sampler.sample_blocks(on_dgl.structure(GRAPH), torch.tensor([0]))
    assert_equal(blocks[0].srcdata[dgl.NID].to(cell.device), [0, 1])


@needs("dgl.dataloading.BlockSampler.sample")
def test_workaround(cell):
    sampler = dgl.dataloading.MultiLayerNeighborSampler([5])
    _, _, blocks = sampler.sample_blocks(on_dgl.structure(GRAPH), torch.tensor([0]))
    assert_equal(blocks[0].srcdata[dgl.NID].to(cell.device), [0, 1])

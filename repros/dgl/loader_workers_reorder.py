"""With several workers, the loader gives its batches out of order despite `shuffle=False`.

Each worker takes one contiguous share of the seeds, and torch takes a batch from each in turn. Outputs that are
concatenated then belong to the wrong nodes. Only the number of seeds matters, so no graph is generated.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#7695",
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    severity="medium",
    workaround="Store each batch's output at its output nodes, instead of concatenating.",
    apis=["dgl.dataloading.MultiLayerNeighborSampler"],
    triggers=[
        Trigger(
            "dgl.dataloading.DataLoader",
            "num_workers > 1 and shuffle == False",
            data="the batches' outputs are concatenated",
        )
    ],
    only={
        "cpu": "One device: a loader's workers sample on a CPU.",
        "fp32": "No floats: what is out of order is the ids of the seeds.",
        "sampled": "The sampler: the fault is in its loader.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1"},
)

RING = Graph(8, [(node, (node + 1) % 8) for node in range(8)])
PREDECESSORS = [7, 0, 1, 2, 3, 4, 5, 6]


def batches():
    """The seeds of each batch, and the one neighbour of each."""
    g = on_dgl.structure(RING)
    loading = dgl.dataloading
    loader = loading.DataLoader if hasattr(loading, "NeighborSampler") else loading.NodeDataLoader  # Renamed in 0.8.
    found = loader(g, g.nodes(), loading.MultiLayerNeighborSampler([-1]), batch_size=2, shuffle=False, num_workers=2)
    return [(seeds, sources[block.in_edges(block.dstnodes())[0]]) for sources, seeds, (block,) in found]


@BUG.xfail
def test_reported(cell):
    assert_equal(torch.cat([output for _, output in batches()]), PREDECESSORS)


def test_workaround(cell):
    """The call stays: its outputs are put in their places."""
    outputs = cell.ids([-1] * 8)
    for seeds, output in batches():
        outputs[seeds] = output
    assert_equal(outputs, PREDECESSORS)

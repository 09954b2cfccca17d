"""With a fan-out of 0 for a relation, a block's sources no longer start with its destinations.

The fused sampler copies a type's seeds to the sources while it samples a relation into that type, and skips a relation
whose fan-out is 0. A layer that takes `h[:num_dst]` for the destinations' features then gets other nodes' rows.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, needs, on_dgl, threads

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1.2"})],
    workaround="Sample from an edge_type_subgraph without that relation, or give the sampler fused=False.",
    apis=["dgl.dataloading.NeighborSampler"],
    only={"cpu": "The fused sampler is for CPUs.", "fp32": "No feature is computed.", "sampled": "It is the sampler."},
    confirmed={"dgl": "1.1.3 2.3.0"},
    clean={"dgl": "0.9.0 1.0.4"},
)

REPORTED = HeteroGraph({"a": 1, "b": 2}, {("a", "s", "b"): [(0, 0)], ("b", "u", "a"): [(1, 0)]})


def sources(sampler):
    with threads(2):
        inputs, _, _ = sampler.sample(on_dgl.structure(REPORTED), {"a": torch.tensor([0]), "b": torch.tensor([0])})
    return inputs["b"]


@BUG.xfail
def test_reported(cell):
    assert_equal(sources(dgl.dataloading.NeighborSampler([{"s": 0, "u": 1}])), [0, 1], "the sources")


@needs("dgl.dataloading.NeighborSampler(fused)")
def test_workaround(cell):
    assert_equal(sources(dgl.dataloading.NeighborSampler([{"s": 0, "u": 1}], fused=False)), [0, 1], "the sources")

"""With a fan-out of 0 for a relation, a block's sources no longer start with its destinations.

The fused sampler copies a type's seeds to the sources while it samples a relation into that type, and skips a relation
whose fan-out is 0. A layer that takes `h[:num_dst]` for the destinations' features then gets other nodes' rows.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, needs, on_dgl, threads

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1.2"})],
    severity="medium",
    workaround="Sample from an edge_type_subgraph without that relation, or give the sampler fused=False.",
    apis=["dgl.dataloading.NeighborSampler"],
    triggers=[Trigger("dgl.dataloading.NeighborSampler", "fused != False", data="a relation has a fan-out of 0")],
    only={
        "cpu": "One device: the fused sampler is for CPUs.",
        "fp32": "No floats: it is the ids of a block's sources that are wrong.",
        "sampled": "The sampler: the fault is in its fused path.",
    },
    confirmed={"dgl": "1.1.3 2.3.0"},
    clean={"dgl": "0.9.0 1.0.4"},
)

REPORTED = HeteroGraph({"a": 1, "b": 2}, {("a", "s", "b"): [(0, 0)], ("b", "u", "a"): [(1, 0)]})


def fanouts(graph):
    return [{name: 0 if name == "s" else 1 for _, name, _ in graph.edges}]


def check(graph, sampler):
    with threads(2):
        inputs, _, _ = sampler.sample(on_dgl.structure(graph), {"a": torch.tensor([0]), "b": torch.tensor([0])})
    assert_equal({kind: inputs[kind][:1] for kind in "ab"}, {"a": [0], "b": [0]}, "the first source of each type")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, dgl.dataloading.NeighborSampler([{"s": 0, "u": 1}]))


@BUG.xfail(when=lambda graph: ("b", "t", "b") not in graph.edges)
@given_hetero_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, dgl.dataloading.NeighborSampler(fanouts(graph)))


@needs("dgl.dataloading.NeighborSampler(fused)")
@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, dgl.dataloading.NeighborSampler(fanouts(graph), fused=False))

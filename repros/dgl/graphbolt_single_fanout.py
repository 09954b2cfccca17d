"""On a heterogeneous graph with one fanout for all relations, GraphBolt gives a seed another seed's neighbours.

After picking a seed's edges it sorts the start of the whole batch's buffer, instead of that seed's part.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#7719",
    symptoms=[WrongValue(on={"dgl": ">=2.2,<2.4"})],
    severity="high",
    workaround="Give a fanout for each relation.",
    apis=["dgl.graphbolt.from_dglgraph", "dgl.graphbolt.FusedCSCSamplingGraph.sample_neighbors"],
    triggers=[
        Trigger(
            ["dgl.graphbolt.FusedCSCSamplingGraph.sample_neighbors", "dgl.graphbolt.NeighborSampler"],
            data="the graph has several relations, and one fanout stands for all",
        )
    ],
    fix="dmlc/dgl#7719",
    only={
        "cpu": "One device: CUDA has a sampler of its own.",
        "fp32": "No floats: it is the ids of the neighbours that are wrong.",
        "sampled": "The sampler: the fault is in GraphBolt's.",
    },
    requires={"dgl": ">=2.0", "pydantic": "", "pyyaml": ""},
    confirmed={"dgl": "2.3.0"},
    clean={"dgl": "2.1.0"},
)

AB = ("a", "s", "b")
REPORTED = HeteroGraph({"a": 3, "b": 2}, {AB: [(0, 0), (1, 0), (2, 1)], ("b", "u", "a"): [(0, 0)]})


def check(graph, fanouts):
    g = dgl.graphbolt.from_dglgraph(on_dgl.structure(graph))
    seeds = torch.arange(graph.num_nodes["b"], dtype=g.indices.dtype).flip(0)
    csc = g.sample_neighbors({"b": seeds}, torch.tensor(fanouts)).sampled_csc["a:s:b"]
    edges = zip(csc.indices.tolist(), seeds.repeat_interleave(csc.indptr.diff()).tolist())
    assert_equal(sorted(edges), sorted(graph.edges[AB]), "the list of edges")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, [-1])


@BUG.xfail(when=lambda graph: graph.num_nodes["b"] > 1)
@given_hetero_graphs(REPORTED, where=lambda graph: graph.edges[AB])
def test_any_graph(cell, graph):
    check(graph, [-1])


@given_hetero_graphs(REPORTED, where=lambda graph: graph.edges[AB])
def test_workaround(cell, graph):
    check(graph, [-1] * len(graph.edges))

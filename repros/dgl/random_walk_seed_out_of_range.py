"""`random_walk` kills the process when it starts from a node that the graph lacks.

The seed indexes the graph's arrays unchecked. One just past the end reads garbage, so this one is far enough to fault.
"""

import dgl

from gnnrepro import Bug, Crashes, Trigger
from gnnrepro.harness import assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3338",
    related=["dmlc/dgl#1590"],
    symptoms=[Crashes(on={"dgl": ">=0.5,<0.7.2"})],
    workaround="Check g.has_nodes(seeds).all() first.",
    severity="medium",
    apis=["dgl.sampling.random_walk"],
    triggers=[Trigger("dgl.sampling.random_walk", data="a walk starts from a node that the graph lacks")],
    fix="dmlc/dgl#3353",
    only={
        "cpu": "One device: the releases with the fault walk on a CPU only.",
        "fp32": "No floats: it takes the ids of nodes, and returns those of the walks.",
        "sampled": "The sampler: a random walk is one.",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    refused = False
    try:
        dgl.sampling.random_walk(dgl.graph(([0, 1], [1, 0])), cell.ids([2**40]), length=2)
    except dgl.DGLError:
        refused = True
    assert_equal(refused, True, "whether the seed is refused")


@given_graphs()
def test_workaround(cell, graph):
    g, seeds = on_dgl.structure(graph), cell.ids([0, graph.num_nodes, 2**40])
    assert_equal(dgl.sampling.random_walk(g, seeds[g.has_nodes(seeds)], length=2)[0][:, 0], [0], "the start")

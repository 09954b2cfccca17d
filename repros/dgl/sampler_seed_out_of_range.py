"""The neighbour sampler kills the process when a seed is not a node of the graph.

The seed indexes the graph's arrays unchecked. One just past the end reads garbage, so this one is far enough to fault.
"""

import dgl

from gnnrepro import Bug, Crashes, Trigger
from gnnrepro.harness import assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2854",
    symptoms=[Crashes(on={"dgl": ">=0.5"})],
    workaround="Check g.has_nodes(seeds).all() first.",
    severity="medium",
    apis=["dgl.dataloading.MultiLayerNeighborSampler"],
    triggers=[
        Trigger(
            ["dgl.dataloading.NeighborSampler", "dgl.dataloading.MultiLayerNeighborSampler"],
            data="a seed is not a node of the graph",
        )
    ],
    only={
        "cpu": "One device: on CUDA the same read is another fault, which spoils the context.",
        "fp32": "No floats: it takes the ids of seeds, and returns blocks.",
        "sampled": "The sampler: nothing else has seeds.",
    },
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    g, refused = dgl.graph(([0, 1], [1, 2])), False
    try:
        dgl.dataloading.MultiLayerNeighborSampler([2]).sample_blocks(g, cell.ids([2**40]))
    except (dgl.DGLError, IndexError, ValueError):
        refused = True
    assert_equal(refused, True, "whether the seed is refused")


@given_graphs()
def test_workaround(cell, graph):
    seeds = cell.ids([0, graph.num_nodes - 1, graph.num_nodes, 2**40])
    assert_equal(on_dgl.structure(graph).has_nodes(seeds), [True, True, False, False])

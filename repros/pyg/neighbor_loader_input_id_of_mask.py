"""With a mask for `input_nodes`, `batch.input_id` counts the seeds from 0 and no longer points into the mask.

The loader turns the mask into a list of nodes first, and numbers that list.
"""

import torch
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8312",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2,<2.5"})],
    workaround="Set data.n_id = torch.arange(data.num_nodes), and read batch.n_id[: batch.batch_size].",
    apis=["torch_geometric.loader.NeighborLoader"],
    requires={"torch-geometric": ">=2.2"},  # Older batches have no input_id.
    fix="pyg-team/pytorch_geometric#8312, in 2.5.0",
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "fp32": "No floats: a mask goes in, and ids come out.",
        "sampled": "The sampler: only a loader's batch has `input_id`.",
    },
    confirmed={"torch-geometric": "2.2.0 2.3.0 2.3.1 2.4.0"},
    clean={"torch-geometric": "2.5.0 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.loader.NeighborLoader", data="`input_nodes` is a mask, and a batch's `input_id` is read"
        )
    ],
)


def batch_of_last_node(graph):
    data = on_pyg.structure(graph)
    data.n_id = torch.arange(graph.num_nodes)
    return on_pyg.sample(NeighborLoader(data, [-1], input_nodes=data.n_id == graph.nodes[-1]))[0]


@BUG.xfail
def test_reported(cell):
    assert_equal(batch_of_last_node(Graph(3, [(0, 1), (1, 2)])).input_id, [2], "input_id")


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(batch_of_last_node(graph).input_id, graph.nodes[-1:], "input_id")


@given_graphs()
def test_workaround(cell, graph):
    batch = batch_of_last_node(graph)
    assert_equal(batch.n_id[: batch.batch_size], graph.nodes[-1:], "the seeds")

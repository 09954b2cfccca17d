"""`batch.e_id` names the wrong edges unless the graph's edges are sorted by destination.

The loader sorts the edges before it samples, and hands out their positions in that order.
"""

import torch
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7953",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3,<2.4"})],
    workaround="Carry ids of your own: data.edge_id = torch.arange(data.num_edges).",
    apis=["torch_geometric.loader.NeighborLoader"],
    requires={"torch-geometric": ">=2.3"},  # Older batches have no e_id.
    fix="pyg-team/pytorch_geometric#7953, in 2.4.0",
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "fp32": "No floats: `e_id` holds ids, and edge features are fetched rightly.",
        "sampled": "The sampler: only a loader's batch has `e_id`.",
    },
    confirmed={"torch-geometric": "2.3.0 2.3.1"},
    clean={"torch-geometric": "2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[
        Trigger(
            ["torch_geometric.loader.NeighborLoader", "torch_geometric.loader.LinkNeighborLoader"],
            data="a batch's `e_id` is read, and the edges are not sorted by destination",
        )
    ],
)


def ids_by_seed(graph, name):
    data = on_pyg.structure(graph)
    data.edge_id = torch.arange(len(graph.edges))
    return [sorted(batch[name].tolist()) for batch in on_pyg.sample(NeighborLoader(data, [-1]))]


def incoming(graph):
    return [[edge for edge, v in enumerate(graph.dst) if v == node] for node in graph.nodes]


@BUG.xfail
def test_reported(cell):
    assert_equal(ids_by_seed(Graph(3, [(0, 2), (2, 1)]), "e_id"), [[], [1], [0]], "e_id")


@BUG.xfail(when=lambda graph: graph.dst != sorted(graph.dst))
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(ids_by_seed(graph, "e_id"), incoming(graph), "e_id")


@given_graphs()
def test_workaround(cell, graph):
    assert_equal(ids_by_seed(graph, "edge_id"), incoming(graph), "edge_id")

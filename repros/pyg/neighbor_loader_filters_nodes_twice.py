"""A batch's node attributes are scrambled when it has as many nodes as the graph has edges.

The loader picks the batch's rows, then takes every tensor of the edges' length for an edge attribute and picks again.
"""

import torch
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3626",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"})],
    workaround="Add a spare node with so many self loops that the edges outnumber the nodes, and never seed it.",
    apis=["torch_geometric.loader.NeighborLoader"],
    fix="PyG 2.0.3",
    only={"cpu": "PyG samples on the CPU.", "fp32": "Rows are only picked.", "sampled": "The fault is the loader's."},
    confirmed={"torch-geometric": "2.0.2"},
    clean={"torch-geometric": "2.0.3 2.3.1 2.4.0 2.6.1 2.7.0 2.8.1"},
)

RING = Graph(5, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)])


def node_ids(graph, seeds, hops=1):
    data = on_pyg.structure(graph)
    data.node_id = torch.arange(graph.num_nodes)
    loader = NeighborLoader(data, [-1] * hops, input_nodes=torch.tensor(seeds), batch_size=len(seeds))
    return on_pyg.sample(loader)[0].node_id


@BUG.xfail
def test_reported(cell):
    assert_equal(node_ids(RING, [0, 3], hops=2), [0, 3, 4, 2, 1], "node_id")


@BUG.xfail(when=lambda graph: len(graph.edges) == graph.num_nodes)
@given_graphs(RING)
def test_any_graph(cell, graph):
    assert_equal(node_ids(graph, graph.nodes), graph.nodes, "node_id")


@given_graphs(RING)
def test_workaround(cell, graph):
    spare = graph.num_nodes
    padded = Graph(spare + 1, graph.edges + [(spare, spare)] * (spare + 2))
    assert_equal(node_ids(padded, graph.nodes), graph.nodes, "node_id")

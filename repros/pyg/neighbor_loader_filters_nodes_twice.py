"""A batch's node attributes are scrambled when it has as many nodes as the graph has edges.

The loader picks the batch's rows, then takes every tensor of the edges' length for an edge attribute and picks again.
"""

import torch
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3626",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"})],
    workaround="Add a spare node with so many self loops that the edges outnumber the nodes, and never seed it.",
    apis=["torch_geometric.loader.NeighborLoader"],
    fix="PyG 2.0.3",
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "sampled": "The sampler: it is the loader that picks the rows twice.",
    },
    confirmed={"torch-geometric": "2.0.2"},
    clean={"torch-geometric": "2.0.3 2.3.1 2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.loader.NeighborLoader", data="a batch has as many nodes as the graph has edges")
    ],
)

RING = Graph(5, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)])


def check(graph, cell, seeds, reached, hops=1):
    data = on_pyg.structure(graph)
    data.node_id, data.x = torch.arange(graph.num_nodes), cell.tensor(graph.x)
    loader = NeighborLoader(data, [-1] * hops, input_nodes=torch.tensor(seeds), batch_size=len(seeds))
    (batch,) = on_pyg.sample(loader)
    assert_equal(batch.node_id, reached, "node_id")
    assert_equal(batch.x, [graph.x[node] for node in reached], "x")


@BUG.xfail
def test_reported(cell):
    check(RING, cell, seeds=[0, 3], reached=[0, 3, 4, 2, 1], hops=2)


@BUG.xfail(when=lambda graph: len(graph.edges) == graph.num_nodes)
@given_graphs(RING)
def test_any_graph(cell, graph):
    check(graph, cell, seeds=graph.nodes, reached=graph.nodes)


@given_graphs(RING)
def test_workaround(cell, graph):
    spare = graph.num_nodes
    padded = Graph(spare + 1, graph.edges + [(spare, spare)] * (spare + 2))
    check(padded, cell, seeds=graph.nodes, reached=graph.nodes)

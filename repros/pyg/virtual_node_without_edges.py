"""`VirtualNode` fails on a graph without edges.

It numbers its new edge types from the largest one there is, and takes the maximum of an empty tensor.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import VirtualNode

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9605",
    symptoms=[
        Raises("RuntimeError", r"max\(\): Expected reduction dim to be specified", on={"torch-geometric": ">=2.0,<2.6"})
    ],
    workaround="Put a dummy self loop first among the edges, and drop it after the transform.",
    apis=["torch_geometric.transforms.VirtualNode"],
    fix="pyg-team/pytorch_geometric#9605, in 2.6.0",
    confirmed={"torch-geometric": "2.0.4 2.3.1 2.4.0 2.5.3"},
    clean={"torch-geometric": "2.6.0 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger("torch_geometric.transforms.VirtualNode", data="a graph has no edges")],
)


def check(graph, cell, dummies=0):
    data, graph = on_pyg.loaded(graph, cell)
    edge_index = torch.cat([data.edge_index.new_zeros(2, dummies), data.edge_index], 1)
    data = VirtualNode()(Data(x=data.x, edge_index=edge_index))
    virtual = [graph.num_nodes] * graph.num_nodes
    assert_equal(data.edge_index[:, dummies:], [graph.src + graph.nodes + virtual, graph.dst + virtual + graph.nodes])
    assert_equal(data.x, [*graph.x, [0, 0]], "the features")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, []), cell)


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, dummies=1)

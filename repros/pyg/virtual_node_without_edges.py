"""`VirtualNode` fails on a graph without edges.

It numbers its new edge types from the largest one there is, and takes the maximum of an empty tensor.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import VirtualNode

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9605",
    symptoms=[
        Raises("RuntimeError", r"max\(\): Expected reduction dim to be specified", on={"torch-geometric": ">=2.0,<2.6"})
    ],
    workaround="Put a dummy self loop first among the edges, and drop it after the transform.",
    apis=["torch_geometric.transforms.VirtualNode"],
    fix="pyg-team/pytorch_geometric#9605, in 2.6.0",
    only={"fp32": "Only ids are added.", "full": "A virtual node stands for the whole graph."},
    confirmed={"torch-geometric": "2.0.4 2.3.1 2.4.0 2.5.3"},
    clean={"torch-geometric": "2.6.0 2.6.1 2.7.0 2.8.1"},
)


def with_virtual_node(graph, cell):
    return VirtualNode()(Data(edge_index=on_pyg.edge_index(graph, cell.device), num_nodes=graph.num_nodes)).edge_index


def by_hand(graph):
    virtual = [graph.num_nodes] * graph.num_nodes
    return [graph.src + graph.nodes + virtual, graph.dst + virtual + graph.nodes]


@BUG.xfail
def test_reported(cell):
    assert_equal(with_virtual_node(Graph(1, []), cell), [[0, 1], [1, 0]])


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(with_virtual_node(graph, cell), by_hand(graph))


@given_graphs()
def test_workaround(cell, graph):
    assert_equal(with_virtual_node(Graph(graph.num_nodes, [(0, 0), *graph.edges]), cell)[:, 1:], by_hand(graph))

"""`k_hop_subgraph(directed=True)` returns only the edges of the last hop.

Each hop overwrites the mask of edges, where it should add to it.
"""

from torch_geometric.utils import k_hop_subgraph

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9756",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3,<2.7"})],
    workaround="Call it for each number of hops up to yours, and join the edge masks.",
    apis=["torch_geometric.utils.k_hop_subgraph(directed)"],
    fix="pyg-team/pytorch_geometric#9756, in 2.7.0",
    only={"fp32": "Only ids are walked.", "full": "It stands in for a loader, on the whole graph."},
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.3 2.6.1"},
    clean={"torch-geometric": "2.7.0 2.8.0 2.8.1"},
)

REPORTED = Graph(4, [(1, 0), (2, 1), (3, 1)])


def edge_mask(graph, cell, hops):
    return k_hop_subgraph(0, hops, on_pyg.edge_index(graph, cell.device), num_nodes=graph.num_nodes, directed=True)[3]


def within_two_hops(graph):
    return [v == 0 or (v, 0) in graph.edges for v in graph.dst]


@BUG.xfail
def test_reported(cell):
    assert_equal(edge_mask(REPORTED, cell, 2), [True, True, True], "the edge mask")


@BUG.xfail(when=lambda graph: 0 in graph.dst and (0, 0) not in graph.edges)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_equal(edge_mask(graph, cell, 2), within_two_hops(graph), "the edge mask")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(edge_mask(graph, cell, 1) | edge_mask(graph, cell, 2), within_two_hops(graph), "the edge mask")

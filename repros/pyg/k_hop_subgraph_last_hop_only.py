"""`k_hop_subgraph(directed=True)` returns only the edges of the last hop.

Each hop overwrites the mask of edges, where it should add to it.
"""

from torch_geometric.utils import k_hop_subgraph

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9756",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3,<2.7"})],
    workaround="Call it for each number of hops up to yours, and join the edge masks.",
    apis=["torch_geometric.utils.k_hop_subgraph(directed)"],
    fix="pyg-team/pytorch_geometric#9756, in 2.7.0",
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.3 2.6.1"},
    clean={"torch-geometric": "2.7.0 2.8.0 2.8.1"},
    severity="medium",
    only={"fp32": "No floats: ids go in, and ids and a mask of edges come out."},
    triggers=[Trigger("torch_geometric.utils.k_hop_subgraph", "directed == True and num_hops > 1")],
)

REPORTED = Graph(4, [(1, 0), (2, 1), (3, 1)])


def root(graph):
    return min(graph.dst, default=0)


def check(graph, cell, edge_mask):
    data, graph = on_pyg.loaded(graph, cell)
    within_two_hops = [v == root(graph) or (v, root(graph)) in graph.edges for v in graph.dst]
    assert_equal(edge_mask(root(graph), data), within_two_hops, "the edge mask")


def at_once(node, data):
    return k_hop_subgraph(node, 2, data.edge_index, num_nodes=len(data.x), directed=True)[3]


def hop_by_hop(node, data):
    return k_hop_subgraph(node, 1, data.edge_index, num_nodes=len(data.x), directed=True)[3] | at_once(node, data)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, at_once)


@BUG.xfail(when=lambda graph: graph.edges and (root(graph), root(graph)) not in graph.edges)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, at_once)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: the masks of fewer hops are added to its result."""
    check(graph, cell, hop_by_hop)

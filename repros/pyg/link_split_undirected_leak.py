"""`RandomLinkSplit(is_undirected=True)` loses some edges and keeps others twice, so held-out edges pass messages.

It shuffles the edges' ids, and then picks one direction with a mask that is in the old order.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import to_undirected

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3440",
    fix="PyG 2.0.3",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"})],
    workaround="Split a graph that has one direction of each edge, and make each part undirected.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    confirmed={"torch-geometric": "2.0.2"},
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[Trigger("torch_geometric.transforms.RandomLinkSplit", "is_undirected == True")],
)

STAR = Graph(21, [(0, leaf) for leaf in range(1, 21)])


def links(graph):
    return {(min(edge), max(edge)): w for edge, w in zip(graph.edges, graph.w) if edge[0] != edge[1]}


def has_room(graph):
    """PyG 2.0.2 refuses a graph that has no negative pair, even if none is asked for."""
    return 0 < 2 * len(links(graph)) < graph.num_nodes * (graph.num_nodes - 1)


def listed(edge_index, weights):
    return sorted(zip(*edge_index.tolist(), weights.tolist()))


def by_option(data):
    train = RandomLinkSplit(0, 0, is_undirected=True, neg_sampling_ratio=0.0)(data)[0]
    return train.edge_index, train.edge_weight


def by_one_direction(data):
    forth = data.edge_index[0] < data.edge_index[1]
    data.edge_index, data.edge_weight = data.edge_index[:, forth], data.edge_weight[forth]
    train = RandomLinkSplit(0, 0, neg_sampling_ratio=0.0)(data)[0]
    return to_undirected(train.edge_index, train.edge_weight)


def check(training_edges, graph, cell):
    both_ways = {edge: w for (u, v), w in links(graph).items() for edge in ((u, v), (v, u))}
    edges = sorted(both_ways)
    data, _ = on_pyg.loaded(Graph(graph.num_nodes, edges, w=[both_ways[edge] for edge in edges]), cell)
    kept = training_edges(Data(edge_index=data.edge_index, edge_weight=data.w, num_nodes=graph.num_nodes))
    assert_equal(listed(*kept), listed(data.edge_index, data.w), "the edges, when none is held out")


@BUG.xfail
def test_reported(cell):
    check(by_option, STAR, cell)


@BUG.xfail(when=lambda graph: len(links(graph)) > 1)
@meets("link_split_two_edges_scrambled", when=lambda graph: len(links(graph)) == 1)
@given_graphs(STAR, where=has_room)
def test_any_graph(cell, graph):
    check(by_option, graph, cell)


@meets("link_split_two_edges_scrambled", when=lambda graph: len(links(graph)) == 2)
@given_graphs(STAR, where=has_room)
def test_workaround(cell, graph):
    check(by_one_direction, graph, cell)

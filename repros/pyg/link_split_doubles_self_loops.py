"""`RandomLinkSplit(is_undirected=True)` doubles every self loop that passes messages.

It keeps one direction of each edge, and then adds the reverse of all that it kept.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import segregate_self_loops

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Remove self loops before the split, and add them to each part after it.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.transforms.RandomLinkSplit", "is_undirected == True", data="the graph has self loops")
    ],
)

REPORTED = Graph(3, [(0, 0), (0, 1), (1, 0)])


def links(graph):
    return {(min(edge), max(edge)): w for edge, w in zip(graph.edges, graph.w)}


def has_room(graph):
    """PyG 2.0.2 refuses a graph that has no negative pair, even if none is asked for."""
    return 0 < 2 * len(links(graph)) < graph.num_nodes * (graph.num_nodes - 1)


def listed(edge_index, weights):
    return sorted(zip(*edge_index.tolist(), weights.tolist()))


def check(graph, cell, loops_aside=False):
    both_ways = {edge: w for (u, v), w in links(graph).items() for edge in ((u, v), (v, u))}
    data, _ = on_pyg.loaded(Graph(graph.num_nodes, list(both_ways), w=list(both_ways.values())), cell)
    edge_index, weights, loops = data.edge_index, data.w, []
    if loops_aside:
        edge_index, weights, *loops = segregate_self_loops(edge_index, weights)
    split = RandomLinkSplit(0, 0, is_undirected=True, neg_sampling_ratio=0.0)
    train = split(Data(edge_index=edge_index, edge_weight=weights, num_nodes=graph.num_nodes))[0]
    kept = listed(train.edge_index, train.edge_weight) + (listed(*loops) if loops else [])
    assert_equal(sorted(kept), listed(data.edge_index, data.w), "the edges, when none is held out")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: any(u == v for u, v in graph.edges))
@meets("link_split_two_edges_scrambled", when=lambda graph: len(links(graph)) == 1)
@meets("link_split_undirected_leak", when=lambda graph: len(links(graph)) > 1)
@given_graphs(REPORTED, where=has_room)
def test_any_graph(cell, graph):
    check(graph, cell)


@meets("link_split_two_edges_scrambled", when=lambda graph: sum(u != v for u, v in links(graph)) == 1)
@meets("link_split_undirected_leak", when=lambda graph: sum(u != v for u, v in links(graph)) > 1)
@given_graphs(REPORTED, where=lambda graph: has_room(graph) and graph.src != graph.dst)
def test_workaround(cell, graph):
    """The call stays: the loops are taken out of its input."""
    check(graph, cell, loops_aside=True)

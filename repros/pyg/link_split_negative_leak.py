"""`RandomLinkSplit` of an undirected graph can give validation and test the same negative pair.

Negatives are drawn as directed edges, so (u, v) may go to one and (v, u) to the other.
"""

import random

from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import negative_sampling

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10706",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Draw negatives with negative_sampling(force_undirected=True), keep row < col, and split them yourself.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    only={"fp32": "No floats: negatives are pairs of ids, drawn from ids."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.transforms.RandomLinkSplit",
            "is_undirected == True and neg_sampling_ratio not in (0, 0.0)",
            data="the graph is so small or dense that a pair is drawn twice",
        )
    ],
)

PATH = Graph(4, [(0, 1), (1, 2), (2, 3)])


def links(graph):
    return {(min(edge), max(edge)) for edge in graph.edges if edge[0] != edge[1]}


def can_be_split(graph):
    return 3 <= len(links(graph)) <= graph.num_nodes * (graph.num_nodes - 1) // 2 - 2


def by_transform(data):
    _, *held_out = RandomLinkSplit(1, 1, is_undirected=True, split_labels=True, add_negative_train_samples=False)(data)
    # PyG gives up after three draws, so now and then a part gets no negative at all.
    drawn = [part.neg_edge_label_index for part in held_out if "neg_edge_label_index" in part]
    return [pair for negatives in drawn for pair in negatives.t().tolist()]


def by_hand(data):
    drawn = negative_sampling(data.edge_index, data.num_nodes, 4, force_undirected=True)
    return drawn[:, drawn[0] < drawn[1]].t().tolist()


def leaks(graph, cell, negatives):
    both_ways = Graph(graph.num_nodes, [edge for u, v in links(graph) for edge in ((u, v), (v, u))])
    edge_index = on_pyg.loaded(both_ways, cell)[0].edge_index
    random.seed(0)  # PyG draws negatives from Python's generator.
    draws = (negatives(Data(edge_index=edge_index, num_nodes=graph.num_nodes)) for _ in range(30))
    return any(len(set(map(frozenset, pairs))) < len(pairs) for pairs in draws)


@BUG.xfail
def test_reported(cell):
    assert_equal(leaks(PATH, cell, by_transform), False, "whether a pair is in both")


@BUG.xfail(when=can_be_split)
@given_graphs(PATH, where=can_be_split)
def test_any_graph(cell, graph):
    assert_equal(leaks(graph, cell, by_transform), False, "whether a pair is in both")


@given_graphs(PATH, where=can_be_split)
def test_workaround(cell, graph):
    assert_equal(leaks(graph, cell, by_hand), False, "whether a pair is in both")

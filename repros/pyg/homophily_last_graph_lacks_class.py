"""The `edge_insensitive` homophily of a batch fails if its last graph has no node of the last class.

It counts the pairs of a graph and a class from the largest that occurs.
"""

from statistics import mean

import torch
from torch_geometric.utils import homophily

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-geometric": ">=2.0.4"},
    symptoms=[
        Raises("RuntimeError", r"shape '\[\d+, \d+\]' is invalid for input of size", on={"torch-geometric": ">=2.0.4"})
    ],
    workaround="Put a graph that has the last class at the end of the batch.",
    apis=["torch_geometric.utils.homophily"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    only={"fp32": "No floats: edges and classes go in, and it always counts in float32."},
    triggers=[
        Trigger(
            "torch_geometric.utils.homophily",
            "method == 'edge_insensitive' and batch is not None",
            data="the last graph of a batch has no node of the last class",
        )
    ],
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[0], [1]])


def excess(graph, classes, kind):
    """By how much the edges into a class come from that class more often than its share of the nodes."""
    from_within = [classes[u] == kind for u, v in graph.edges if classes[v] == kind]
    return max(0, mean(from_within or [0]) - classes.count(kind) / len(classes))


def check(graph, cell, step):
    """A batch of the graph with its classes, and of a copy that has only class 0. A step of -1 swaps the two."""
    data, graph = on_pyg.loaded(graph, cell)
    classes, count = [int(row[0] > 0) for row in graph.x], graph.num_nodes
    edges = torch.cat([data.edge_index, data.edge_index + count], 1)
    y, batch = cell.ids([classes, [0] * count][::step]).view(-1), cell.ids([0] * count + [1] * count)
    right = [excess(graph, classes, 0) + excess(graph, classes, 1), 0]
    assert_close(homophily(edges, y, batch, "edge_insensitive"), right[::step], cell)


def has_class_one(graph):
    return any(row[0] > 0 for row in graph.x)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, step=1)


@BUG.xfail
@given_graphs(where=has_class_one)
def test_any_graph(cell, graph):
    check(graph, cell, step=1)


@given_graphs(REPORTED, where=has_class_one)
def test_workaround(cell, graph):
    """The call stays: its graphs come in another order."""
    check(graph, cell, step=-1)

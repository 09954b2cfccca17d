"""Backward through the distances that `radius_graph` returns fails, so forces cannot be taken from them.

To leave out self loops, it overwrites the diagonal of the distances, which their backward needs.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"modified by an inplace operation", on={"dgl": ">=0.8.1"})],
    workaround="Work the distances out from the graph's edges.",
    severity="low",
    apis=["dgl.radius_graph"],
    triggers=[
        Trigger("dgl.radius_graph", "get_distances == True and self_loop == False", data="the points require grad")
    ],
    only={"full": "No graph: it takes points, and makes the graph from them."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [], x=[[0], [1]])


def returned(x):
    return dgl.radius_graph(x, 2, get_distances=True)[1]


def from_edges(x):
    u, v = dgl.radius_graph(x, 2).edges()
    return (x[u] - x[v]).norm(dim=1)


def check(distances, graph, cell):
    """The nodes lie on a line, and each pair within reach is an edge in both directions."""
    places = [row[0] for row in graph.x]
    x = cell.tensor([[place] for place in places], requires_grad=True)
    right = [[sum(2 if a > b else -2 for b in places if 0 < abs(a - b) <= 2)] for a in places]
    assert_close(torch.autograd.grad(distances(x).sum(), x)[0], right, cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(returned, REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(returned, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(from_edges, graph, cell)

"""`EGNNConv` gives NaN gradients when an edge joins two nodes at one position, as every self loop does.

It divides by the square root of the squared distance, whose slope at 0 is infinite.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#7271",
    symptoms=[WrongValue(on={"dgl": ">=0.8.1"})],
    severity="medium",
    workaround="Remove self loops, and any other edge whose ends coincide.",
    apis=["dgl.nn.EGNNConv"],
    affects=["dgl.nn.EGNNConv", "dgl.nn.pytorch.EGNNConv"],
    triggers=[Trigger("dgl.nn.EGNNConv", data="an edge joins two nodes at one position, as a self loop does")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0), (1, 1)], x=[[0, 0], [3, 4]])


def check(graph, cell, prepare=lambda g: g):
    """The nodes' features are their positions too."""
    g = prepare(on_dgl.loaded(graph, cell)[0])
    position = g.ndata["x"].clone().requires_grad_()
    _, moved = cell.place(dgl.nn.EGNNConv(2, 2, 2))(g, g.ndata["x"], position)
    moved.sum().backward()
    assert_equal(position.grad.isnan().any().item(), False, "whether the gradient holds NaN")


def without_coincident_ends(g):
    u, v = g.edges()
    return dgl.remove_edges(g, (g.ndata["x"][u] == g.ndata["x"][v]).all(1).nonzero()[:, 0])


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: any(graph.x[u] == graph.x[v] for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, without_coincident_ends)

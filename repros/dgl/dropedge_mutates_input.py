"""`DropEdge` also removes the edges from the graph that it is given, which so loses more with every epoch.

The transform calls the in-place `remove_edges` on its argument.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4495",
    symptoms=[WrongValue(on={"dgl": ">=0.8,<1.0"})],
    severity="high",
    workaround="Pass g.clone().",
    apis=["dgl.DropEdge"],
    triggers=[
        Trigger(["dgl.DropEdge", "dgl.transforms.DropEdge"], "p != 0", data="the graph that it is given is used again")
    ],
    fix="dmlc/dgl#4753",
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1"},
    clean={"dgl": "1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, prepare=lambda g: g):
    g, graph = on_dgl.loaded(graph, cell)
    assert_equal(dgl.DropEdge(p=1.0)(prepare(g)).num_edges(), 0, "the number of edges in the output")
    assert_equal((on_dgl.edge_list(g), g.edata["w"]), (graph.edges, graph.w), "the input's edges, with their weights,")


@BUG.xfail
def test_reported(cell):
    check(Graph(3, [(0, 1), (1, 2), (2, 0)]), cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: it is given a copy."""
    check(graph, cell, lambda g: g.clone())

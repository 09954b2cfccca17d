"""`ToLevi` drops the last nodes of a graph if they have no edges, and leaves their features behind.

It lets `heterograph` infer the number of nodes from the edges.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    severity="medium",
    workaround="Build the Levi graph with dgl.heterograph, and give it the numbers of nodes.",
    apis=["dgl.transforms.ToLevi"],
    triggers=[Trigger("dgl.transforms.ToLevi", data="the last node of a graph has no edges")],
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(4, [(1, 2)])


def check(graph, cell, to_levi):
    g, graph = on_dgl.loaded(graph, cell)
    levi = to_levi(g)
    assert_equal(levi.num_nodes("node"), graph.num_nodes, "the number of nodes")
    assert_equal([levi.nodes["node"].data["x"], levi.nodes["edge"].data["w"]], [graph.x, graph.w], "the features")


def with_counts(g):
    u, v, edges = g.edges("all")
    relations = {("node", "n2e", "edge"): (u, edges), ("edge", "e2n", "node"): (edges, v)}
    levi = dgl.heterograph(relations, {"node": g.num_nodes(), "edge": g.num_edges()})
    levi.nodes["node"].data.update(g.ndata)
    levi.nodes["edge"].data.update(g.edata)
    return levi


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, dgl.transforms.ToLevi())


@BUG.xfail(when=lambda graph: graph.num_nodes - 1 not in graph.src + graph.dst)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, dgl.transforms.ToLevi())


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, with_counts)

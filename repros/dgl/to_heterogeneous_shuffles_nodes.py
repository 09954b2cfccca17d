"""`to_heterogeneous` shuffles the nodes of each type, so a round trip through `to_homogeneous` changes their ids.

It groups them with NumPy's default sort, which is not stable. Whether a few nodes keep their order depends on the
release of NumPy and on the CPU.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2958",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.7"})],
    workaround="Look each node up by dgl.NID, which holds its id in the graph that was given.",
    severity="medium",
    apis=["dgl.to_heterogeneous"],
    triggers=[Trigger("dgl.to_heterogeneous", data="a type's nodes are taken to keep their order")],
    fix="dmlc/dgl#2958",
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1"},
    clean={"dgl": "0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(100, [(0, 1)], x=[[node] for node in range(100)])


def check(graph, cell, order):
    g, graph = on_dgl.loaded(graph, cell)
    g.ndata[dgl.NTYPE] = cell.ids([node % 2 for node in graph.nodes])
    g.edata[dgl.ETYPE] = cell.ids([0] * len(graph.edges))
    even = dgl.to_heterogeneous(g, ["even", "odd"], ["precedes"]).nodes["even"].data
    assert_equal(order(even)[:, 0], [row[0] for row in graph.x[::2]], "the features")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda data: data["x"])


@BUG.xfail(when=lambda graph: graph.num_nodes > 2)
@given_graphs(REPORTED, where=lambda graph: graph.edges and graph.num_nodes > 1)
def test_any_graph(cell, graph):
    check(graph, cell, lambda data: data["x"])


@given_graphs(REPORTED, where=lambda graph: graph.edges and graph.num_nodes > 1)
def test_workaround(cell, graph):
    check(graph, cell, lambda data: data["x"][data[dgl.NID].argsort()])

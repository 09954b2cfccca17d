"""The built-in `max` reducer gives -3.4e38 to a node without messages, where a user-defined one gives 0.

The kernel's starting value is left in place. That was first called intended, and changed later.
"""

import dgl.function as fn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#761",
    related=["dmlc/dgl#1331"],
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.5"})],
    severity="medium",
    workaround="Reduce with a function of your own.",
    apis=["dgl.function.max", "dgl.DGLGraph.update_all"],
    triggers=[Trigger(["dgl.function.max", "dgl.function.min"], data="a node has no in-edges")],
    fix="dmlc/dgl#2011 and dmlc/dgl#2017",
    confirmed={"dgl": "0.4.1 0.4.2 0.4.3.post2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(3, [(1, 2), (2, 2)], x=[[1], [2], [3]])


def maxima(graph, cell, reduce):
    return on_dgl.update_all(lambda edges: {"m": edges.src["x"]}, reduce, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(maxima(REPORTED, cell, fn.max("m", "out")), [[0], [0], [3]], cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(maxima(graph, cell, fn.max("m", "out")), graph.reduced(max), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(maxima(graph, cell, lambda nodes: {"out": nodes.mailbox["m"].max(1)[0]}), graph.reduced(max), cell)

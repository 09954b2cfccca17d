"""`multi_update_all` with `fn.max` and the cross reducer "sum" gives 0 to a node that any one relation misses.

Since dmlc/dgl#3581 a relation gives such a node -inf. That swallows the other relations' results, and is then set to 0.
"""

import dgl.function as fn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    severity="high",
    workaround="Call update_all for each relation, and add up the results yourself.",
    apis=["dgl.DGLGraph.multi_update_all"],
    related=["dmlc/dgl#3564", "dmlc/dgl#5873"],
    triggers=[
        Trigger(
            "dgl.DGLGraph.multi_update_all",
            "cross_reducer in ('sum', 'mean')",
            beside=["dgl.function.max", "dgl.function.min"],
            data="each relation is reduced with max or min, and one misses a node",
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)

AB, BB = ("a", "s", "b"), ("b", "t", "b")
REPORTED = HeteroGraph({"a": 1, "b": 3}, {AB: [(0, 0)], BB: [(0, 1)]}, x={"a": [[5]], "b": [[3], [1], [2]]})


def check(graph, cell, summed):
    maxima = [HeteroGraph(graph.num_nodes, {key: graph.edges[key]}, graph.x).reduced(max)["b"] for key in (AB, BB)]
    right = [[s + t for s, t in zip(*rows)] for rows in zip(*maxima)]
    assert_close(on_dgl.per_node(lambda g: {"b": summed(g)}, graph, cell)["b"], right, cell)


def built_in(g):
    g.multi_update_all(dict.fromkeys([AB, BB], (fn.copy_u("x", "m"), fn.max("m", "out"))), "sum")
    return g.dstnodes["b"].data["out"]


def one_by_one(g):
    total = 0
    for key in (AB, BB):
        g.update_all(fn.copy_u("x", "m"), fn.max("m", "out"), etype=key)
        total = total + g.dstnodes["b"].data.pop("out")
    return total


@BUG.xfail
@meets("update_all_skips_edgeless")
def test_reported(cell):
    check(REPORTED, cell, built_in)


@BUG.xfail(when=lambda graph: set(graph.dst[AB]) != set(graph.dst[BB]))
@meets("update_all_skips_edgeless")
@given_hetero_graphs(REPORTED, where=lambda graph: BB in graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, built_in)


@meets("update_all_skips_edgeless")
@given_hetero_graphs(REPORTED, where=lambda graph: BB in graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, one_by_one)

"""Before torch 1.9, `multi_update_all` with "max" or "min" fails on a type without nodes, as a batch often has.

It stacks the relations' results and reduces the stack. Those releases of torch refuse that if a tensor has no elements,
even along a dimension that has some.
"""

import functools

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, assert_equal, given_hetero_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"cannot perform reduction function max on tensor with no elements",
            on={"dgl": ">=0.6", "torch": "<1.9"},
        )
    ],
    severity="low",
    workaround='Take the cross reducer "stack", and join its slices two at a time with torch.max.',
    apis=["dgl.DGLGraph.multi_update_all"],
    triggers=[
        Trigger(
            "dgl.DGLGraph.multi_update_all",
            "cross_reducer in ('max', 'min')",
            data="a type has no nodes, as in many a batch",
        )
    ],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0.post1", "torch": "1.8.1"},
)

REPORTED = HeteroGraph({"a": 1, "b": 0}, {("a", "s", "b"): [], ("a", "t", "b"): []})
SUM = fn.copy_u("x", "m"), fn.sum("m", "out")


def check(graph, cell, largest):
    into_b = [key for key in graph.edges if key[2] == "b"]
    out = on_dgl.per_node(lambda g: {"b": largest(g, dict.fromkeys(into_b, SUM))}, graph, cell)["b"]
    sums = [HeteroGraph(graph.num_nodes, {key: graph.edges[key]}, graph.x).reduced(sum)["b"] for key in into_b]
    assert_equal(out.shape, [graph.num_nodes["b"], 2], "the shape")
    assert_close(out, [list(map(max, zip(*rows))) for rows in zip(*sums)], cell)


def built_in(g, functions):
    g.multi_update_all(functions, "max")
    return g.dstnodes["b"].data["out"]


def stacked(g, functions):
    g.multi_update_all(functions, "stack")
    return functools.reduce(torch.max, g.dstnodes["b"].data["out"].unbind(1))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, built_in)


@BUG.xfail
@given_hetero_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, built_in)


@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, stacked)

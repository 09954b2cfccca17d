"""Backward through `max` or `min` over neighbours fails when each node's feature is a scalar.

DGL adds a dimension for the kernel. It takes that off the output again, and leaves it on the winners' indices.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2250",
    symptoms=[
        Raises(
            "RuntimeError", r"Index tensor must have (the )?same (number of )?dimensions", on={"dgl": ">=0.5,<0.5.3"}
        )
    ],
    severity="low",
    workaround="Give the features a second dimension of size 1.",
    apis=["dgl.ops.copy_u_max"],
    affects=["dgl.ops.gspmm", "dgl.DGLGraph.update_all"],
    triggers=[
        Trigger(
            ["dgl.function.max", "dgl.function.min", "dgl.ops.copy_u_max", "dgl.ops.copy_u_min"],
            data="each node's feature is a scalar with a gradient",
        )
    ],
    fix="dmlc/dgl#2250",
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(2, [(0, 0), (1, 0), (1, 1)])


def check(graph, cell, shape):
    x = cell.tensor([node + 1 for node in graph.nodes], requires_grad=True)  # The last source wins.
    on_dgl.per_node(lambda g: dgl.ops.copy_u_max(g, g.srcdata["x"]), graph, cell, x=x.view(shape)).sum().backward()
    winners = list({v: u for u, v in sorted(graph.edges)}.values())
    assert_close(x.grad, [winners.count(node) for node in graph.nodes], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, [-1])


@BUG.xfail
@given_graphs(where=lambda graph: all(graph.in_degrees))  # See ops_max_infinity.
def test_any_graph(cell, graph):
    check(graph, cell, [-1])


@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    check(graph, cell, [-1, 1])

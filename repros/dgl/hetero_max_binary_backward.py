"""Backward through `update_all` over several relations fails for the `max` or `min` of a message with two operands.

Only `copy_u` and `copy_e` were given that backward (dmlc/dgl#3514). The others run forward, and then meet lines that
were written for one relation.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#3514"],
    symptoms=[
        Raises("AttributeError", r"'tuple' object has no attribute 'shape'", on={"dgl": ">=0.8"}),
        Raises("IndexError", r"tuple index out of range", on={"dgl": ">=0.8"}, label="add"),
        Raises("DGLError", r"Unsupported binary operator: add", on={"dgl": ">=0.8"}, label="add"),
    ],
    severity="low",
    workaround="Compute the messages with apply_edges, and reduce them with copy_e.",
    apis=["dgl.DGLGraph.update_all"],
    triggers=[
        Trigger(
            ["dgl.function.max", "dgl.function.min"],
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="update_all reduces a message of two operands over several relations",
        )
    ],
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = HeteroGraph({"a": 2, "b": 1}, {("a", "r", "a"): [(0, 0), (1, 0)], ("b", "u", "a"): [(0, 0)]})


def check(graph, cell, *messages, slope=3):
    """Each edge weighs 3. Features rise with the id, and those of `a` are the larger, so its last source wins."""
    g, graph = on_dgl.loaded(graph, cell)
    x = cell.tensor([[node + 1] for node in range(graph.num_nodes["a"])], requires_grad=True)
    g.ndata["x"] = {"a": x, "b": cell.tensor([[0]] * graph.num_nodes["b"], requires_grad=True)}
    g.edata["w"] = {key: cell.tensor([[3]] * len(edges), requires_grad=True) for key, edges in graph.edges.items()}
    for key in g.canonical_etypes if len(messages) > 1 else ():
        g.apply_edges(messages[0], etype=key)
    g.update_all(messages[-1], fn.max("m", "out"))
    winners = list({v: u for u, v in sorted(graph.edges["a", "r", "a"])}.values())
    right = [[slope * winners.count(node)] for node in range(len(x))]
    assert_close(torch.autograd.grad(g.nodes["a"].data["out"].sum(), x)[0], right, cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, fn.u_mul_e("x", "w", "m"))


@BUG.xfail("add")
def test_sum_of_operands(cell):
    check(REPORTED, cell, fn.u_add_e("x", "w", "m"), slope=1)


@BUG.xfail
@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))  # See hetero_first_relation_empty.
def test_any_graph(cell, graph):
    check(graph, cell, fn.u_mul_e("x", "w", "m"))


@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_workaround(cell, graph):
    check(graph, cell, fn.u_mul_e("x", "w", "m"), fn.copy_e("m", "m"))

"""Backward through `update_all` over several relations fails for the `max` or `min` of a message with two operands.

Only `copy_u` and `copy_e` were given that backward (dmlc/dgl#3514). The others run forward, and then meet lines that
were written for one relation.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#3514"],
    symptoms=[
        Raises("AttributeError", r"'tuple' object has no attribute 'shape'", on={"dgl": ">=0.8"}),
        Raises("IndexError", r"tuple index out of range", on={"dgl": ">=0.8"}, label="add"),
        Raises("DGLError", r"Unsupported binary operator: add", on={"dgl": ">=0.8"}, label="add"),
    ],
    workaround="Compute the messages with apply_edges, and reduce them with copy_e.",
    apis=["dgl.DGLGraph.update_all"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

RELATIONS = {("a", "r", "a"): [(0, 0), (1, 0)], ("b", "u", "a"): [(0, 0)]}
REPORTED = HeteroGraph({"a": 2, "b": 1}, RELATIONS, x={"a": [[1], [2]], "b": [[0]]})


def gradient(cell, *messages):
    x = cell.tensor(REPORTED.x["a"], requires_grad=True)
    w = {key: cell.tensor([[3]] * len(edges), requires_grad=True) for key, edges in RELATIONS.items()}
    g = on_dgl.whole(REPORTED, cell, x={"a": x, "b": cell.tensor(REPORTED.x["b"], requires_grad=True)}, w=w)
    for key in REPORTED.edges if len(messages) > 1 else ():
        g.apply_edges(messages[0], etype=key)
    g.update_all(messages[-1], fn.max("m", "out"))
    return torch.autograd.grad(g.nodes["a"].data["out"].sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, fn.u_mul_e("x", "w", "m")), [[0], [3]], cell, "the gradient")


@BUG.xfail("add")
def test_sum_of_operands(cell):
    assert_close(gradient(cell, fn.u_add_e("x", "w", "m")), [[0], [1]], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, fn.u_mul_e("x", "w", "m"), fn.copy_e("m", "m")), [[0], [3]], cell, "the gradient")

"""Second derivatives through `max_nodes`, `max_edges` and `segment_reduce` with "max" or "min" are lost in silence.

Their backward kernel is called outside autograd, so the gradient that it is handed counts as a constant. So is that
of the `max` and `min` of `update_all` over several relations.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_close, needs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#1863"],
    symptoms=[WrongValue(on={"dgl": ">=0.5.3"}), WrongValue(on={"dgl": ">=0.8"}, label="relations")],
    workaround="Take each graph's maximum with torch.",
    apis=["dgl.max_nodes", "dgl.ops.segment_reduce"],
    affects=[
        "dgl.max_nodes",
        "dgl.ops.segment_reduce",
        "dgl.DGLGraph.update_all",
        "dgl.broadcast_edges",
        "dgl.broadcast_nodes",
        "dgl.max_edges",
        "dgl.mean_edges",
        "dgl.mean_nodes",
        "dgl.nn.pytorch.MaxPooling",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.softmax_edges",
        "dgl.softmax_nodes",
        "dgl.sum_edges",
        "dgl.sum_nodes",
    ],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def second_derivative(cell, maximum):
    """Of max(x)**2 + sum(x**2), by the larger x: 2 + 2."""
    x = cell.tensor([[3], [1]], requires_grad=True)
    loss = (maximum(on_dgl.whole(Graph(2, []), cell, x=x)) ** 2).sum() + (x**2).sum()
    (first,) = torch.autograd.grad(loss, x, create_graph=True)
    return torch.autograd.grad(first[0, 0], x)[0][0, 0]


@BUG.xfail
def test_reported(cell):
    assert_close(second_derivative(cell, lambda g: dgl.max_nodes(g, "x")), 4, cell)


@BUG.xfail("relations")
@needs("dgl.ops.gather_mm")  # It came with the kernels for several relations.
def test_several_relations(cell):
    def maximum(g):
        typed = HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 0)], ("a", "s", "a"): [(1, 0)]})
        typed = on_dgl.whole(typed, cell, x={"a": g.ndata["x"]})
        typed.update_all(fn.copy_u("x", "m"), fn.max("m", "out"))
        return typed.ndata["out"]

    assert_close(second_derivative(cell, maximum), 4, cell)


def test_workaround(cell):
    assert_close(second_derivative(cell, lambda g: g.ndata["x"].max(0)[0]), 4, cell)

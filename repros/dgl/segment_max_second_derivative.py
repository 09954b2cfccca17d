"""Second derivatives through `max_nodes`, `max_edges` and `segment_reduce` with "max" or "min" are lost in silence.

Their backward kernel is called outside autograd, so the gradient that it is handed counts as a constant. So is that
of the `max` and `min` of `update_all` over several relations.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_close, given_graphs, needs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#1863"],
    symptoms=[WrongValue(on={"dgl": ">=0.5.3"}), WrongValue(on={"dgl": ">=0.8"}, label="relations")],
    workaround="Take each graph's maximum with torch.",
    severity="medium",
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
    triggers=[
        Trigger(["dgl.max_nodes", "dgl.max_edges", "dgl.nn.MaxPooling"], data="its gradient is differentiated again"),
        Trigger("dgl.ops.segment_reduce", "reducer in ('max', 'min')", data="its gradient is differentiated again"),
        Trigger(
            ["dgl.readout_nodes", "dgl.readout_edges"],
            "op in ('max', 'min')",
            data="its gradient is differentiated again",
        ),
        Trigger(
            ["dgl.function.max", "dgl.function.min"],
            data="one update_all reduces several relations, and its gradient is differentiated again",
            beside=["dgl.heterograph"],
            label="relations",
        ),
    ],
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(2, [], x=[[3], [1]])


def second_derivative(maximum, g, x):
    """Of max(x)**2 + sum(x**2), by the largest x: 2 + 2."""
    loss = (maximum(g) ** 2).sum() + (x**2).sum()
    (first,) = torch.autograd.grad(loss, x, create_graph=True)
    return torch.autograd.grad(first.sum(), x)[0].float().max()


def check(maximum, graph, cell):
    g, _ = on_dgl.loaded(graph, cell)
    assert_close(second_derivative(maximum, g, g.ndata["x"].requires_grad_()), 4, cell)


@BUG.xfail
def test_reported(cell):
    check(lambda g: dgl.max_nodes(g, "x"), REPORTED, cell)


@BUG.xfail(when=lambda graph: True)  # Every graph has a largest feature.
@given_graphs()
def test_any_graph(cell, graph):
    check(lambda g: dgl.max_nodes(g, "x"), graph, cell)


@BUG.xfail("relations")
@needs("dgl.ops.gather_mm")  # It came with the kernels for several relations.
def test_several_relations(cell):
    def maximum(g):
        g.update_all(fn.copy_u("x", "m"), fn.max("m", "out"))
        return g.ndata["out"]

    typed = HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 0)], ("a", "s", "a"): [(1, 0)]}, x={"a": REPORTED.x})
    g, _ = on_dgl.loaded(typed, cell)
    assert_close(second_derivative(maximum, g, g.ndata["x"].requires_grad_()), 4, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(lambda g: g.ndata["x"].max(0)[0], graph, cell)

"""`GMMConv` with `max` and several kernels gives more than its largest message.

It takes the maximum for each kernel apart and then adds those up, where the formula joins the kernels first.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#4885",
    related=["dmlc/dgl#4903"],
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    severity="medium",
    workaround="Add the kernels up on each edge, and reduce that with dgl.ops.copy_e_max.",
    apis=["dgl.nn.GMMConv(allow_zero_in_degree)"],
    affects=["dgl.nn.GMMConv(allow_zero_in_degree)", "dgl.nn.pytorch.GMMConv"],
    triggers=[Trigger("dgl.nn.GMMConv", "aggregator_type == 'max' and n_kernels > 1")],
    confirmed={
        "dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

REPORTED = Graph(2, [(0, 0), (1, 0), (0, 1)], x=[[1, 0], [0, 1]])


def largest_messages(graph):
    return graph.reduced(max, [[sum(graph.x[u])] for u in graph.src])


def check(graph, cell, apply=lambda conv, *inputs: conv(*inputs)):
    """Both kernels weigh 1 on every edge, and each passes one column on. So a message is the sum of a row."""
    conv = cell.place(dgl.nn.GMMConv(2, 1, dim=1, n_kernels=2, aggregator_type="max", bias=False))
    conv.fc.weight.data.copy_(torch.eye(2))
    torch.nn.init.zeros_(conv.mu)

    def layer(g):
        return apply(conv, g, g.srcdata["x"], 0 * g.edata["w"][:, None])

    unit = layer(on_dgl.whole(Graph(1, [(0, 0)], x=[[1, 0]]), cell))  # Whether it divides by n_kernels is left open.
    assert_close(on_dgl.per_node(layer, graph, cell) / unit, largest_messages(graph), cell)


def composed(conv, g, x, pseudo):
    weights = (-0.5 * ((pseudo[:, None] - conv.mu) * conv.inv_sigma).pow(2).sum(-1, keepdim=True)).exp()
    h = conv.fc(x).view(len(x), 2, 1)
    return dgl.ops.copy_e_max(g, dgl.ops.u_mul_e(g, h, weights.to(h.dtype)).sum(1))


@BUG.xfail
@meets("gat_under_cpu_autocast")
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: [[sum(row)] for row in graph.reduced(max)] != largest_messages(graph))
@meets("gat_under_cpu_autocast")
@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    """The call stays: the layer is still built, to hold the weights."""
    check(graph, cell, composed)

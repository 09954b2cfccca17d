"""`RelGraphConv` fails on a `norm` of the documented shape, or in silence scales the columns and not the edges.

The documented shape is (E,). That broadcasts along the messages' columns, and fits if there are E of them.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.8"}),
        Raises("RuntimeError", r"size of tensor a \(\d+\) must match the size of tensor b", on={"dgl": ">=0.8"}),
    ],
    workaround="Pass norm.unsqueeze(1).",
    severity="medium",
    apis=["dgl.nn.RelGraphConv", "dgl.nn.TypedLinear"],
    affects=["dgl.nn.RelGraphConv", "dgl.nn.TypedLinear", "dgl.nn.pytorch.RelGraphConv"],
    triggers=[Trigger("dgl.nn.RelGraphConv", "call.norm != None", data="norm has only one dimension")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1, 1], [1, 1]], w=[2, 3])


def weighted_sum(g, cell, shape):
    conv = cell.place(dgl.nn.RelGraphConv(2, 2, 1, bias=False, self_loop=False))
    conv.linear_r.W.data.copy_(torch.eye(2))
    return conv(g, g.srcdata["x"], cell.ids([0] * g.num_edges()), g.edata["w"].view(shape))


def right(graph):
    edges = list(zip(graph.edges, graph.w))
    return [[sum(w * graph.x[u][at] for (u, v), w in edges if v == node) for at in (0, 1)] for node in graph.nodes]


@BUG.xfail
def test_reported(cell):
    g, graph = on_dgl.loaded(REPORTED, cell)
    assert_close(weighted_sum(g, cell, [-1]), right(graph), cell)


@BUG.xfail(when=lambda graph: len(graph.edges) > 1 or 0 in graph.in_degrees)  # A block may have no edge.
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(on_dgl.per_node(lambda g: weighted_sum(g, cell, [-1]), graph, cell), right(graph), cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its norm has another shape."""
    assert_close(on_dgl.per_node(lambda g: weighted_sum(g, cell, [-1, 1]), graph, cell), right(graph), cell)

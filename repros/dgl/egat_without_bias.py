"""`EGATConv` cannot be built with `bias=False`.

It sets its bias to zero whether or not it has one.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AttributeError", r"'NoneType' object has no attribute 'fill_'", on={"dgl": ">=0.8"})],
    severity="low",
    workaround="Build it with a bias, and then set conv.bias = None.",
    apis=["dgl.nn.EGATConv(bias)"],
    affects=["dgl.nn.EGATConv(bias)", "dgl.nn.pytorch.EGATConv"],
    triggers=[Trigger("dgl.nn.EGATConv", "bias == False")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(1, [(0, 0)], x=[[1, 2]], w=[3])


def check(graph, cell, conv):
    for weight in cell.place(conv).parameters():
        torch.nn.init.ones_(weight)
    g, graph = on_dgl.loaded(graph, cell)
    _, edges = conv(g, g.ndata["x"], g.edata["w"][:, None])
    sums = [sum(graph.x[u]) + w + sum(graph.x[v]) for (u, v), w in zip(graph.edges, graph.w)]
    assert_close(edges, [[[max(total, total / 100)]] for total in sums], cell)  # After a leaky ReLU.


@BUG.xfail
@only(fp32="Not computed: the constructor fails.", full="Not computed: the constructor fails.")
def test_reported(cell):
    check(REPORTED, cell, dgl.nn.EGATConv(2, 1, 1, 1, num_heads=1, bias=False))


@meets("gat_under_cpu_autocast")
@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    conv = dgl.nn.EGATConv(2, 1, 1, 1, num_heads=1)
    conv.bias = None
    check(graph, cell, conv)

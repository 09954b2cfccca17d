"""`EGATConv` cannot be built with `bias=False`.

It sets its bias to zero whether or not it has one.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AttributeError", r"'NoneType' object has no attribute 'fill_'", on={"dgl": ">=0.8"})],
    workaround="Build it with a bias, and then set conv.bias = None.",
    apis=["dgl.nn.EGATConv(bias)"],
    affects=["dgl.nn.EGATConv(bias)", "dgl.nn.pytorch.EGATConv"],
    only={"fp32": "It fails before it computes.", "full": "It fails before it sees a graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, conv):
    for weight in cell.place(conv).parameters():
        torch.nn.init.ones_(weight)
    g = on_dgl.whole(Graph(1, [(0, 0)], x=[[1, 2]], w=[3]), cell)
    _, edges = conv(g, g.ndata["x"], g.edata["w"][:, None])
    assert_close(edges, [[[9]]], cell)  # The sum of the source's, the edge's and the destination's features.


@BUG.xfail
def test_reported(cell):
    check(cell, dgl.nn.EGATConv(2, 1, 1, 1, num_heads=1, bias=False))


def test_workaround(cell):
    conv = dgl.nn.EGATConv(2, 1, 1, 1, num_heads=1)
    conv.bias = None
    check(cell, conv)

"""`DotGatConv` with one input size fails on a pair of features, and so on a bipartite graph and in `HeteroGraphConv`.

Its documentation lets one size stand for both. It then builds `fc`, and looks for `fc_src`.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#1545"],
    symptoms=[Raises("AttributeError", r"no attribute 'fc_src'", on={"dgl": ">=0.6"})],
    workaround="Give in_feats as a pair.",
    apis=["dgl.nn.DotGatConv(num_heads)"],
    affects=["dgl.nn.DotGatConv(num_heads)", "dgl.nn.pytorch.DotGatConv"],
    only={"fp32": "It fails before it computes.", "full": "The graph is bipartite already."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, in_feats):
    conv = cell.place(dgl.nn.DotGatConv(in_feats, 1, num_heads=1))
    for weight in conv.parameters():
        torch.nn.init.ones_(weight)
    g = dgl.heterograph({("a", "r", "b"): (cell.ids([0]), cell.ids([0]))})
    assert_close(conv(g, (cell.tensor([[2]]), cell.tensor([[5]]))), [[[2]]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, 1)


def test_workaround(cell):
    check(cell, (1, 1))

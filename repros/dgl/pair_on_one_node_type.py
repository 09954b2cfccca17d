"""On a relation within one node type, `DotGatConv` sends the destinations' projection, and never trains `fc_src`.

It stores both projections under one name, and there `srcdata` and `dstdata` are one store. `HeteroGraphConv` leads
to this, since it always passes a pair of features.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    workaround="Give the layer a bipartite copy of the relation, whose two sides have stores of their own.",
    apis=["dgl.nn.DotGatConv(num_heads)"],
    affects=["dgl.nn.DotGatConv(num_heads)", "dgl.nn.pytorch.DotGatConv"],
    only={"fp32": "A field is overwritten in any precision.", "full": "A block keeps its two sides apart."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, destination_type):
    """Each node has one neighbour, so it gets that neighbour's feature times `fc_src`."""
    conv = cell.place(dgl.nn.DotGatConv((1, 1), 1, num_heads=1))
    torch.nn.init.constant_(conv.fc_src.weight, 2)
    torch.nn.init.constant_(conv.fc_dst.weight, 5)
    g, x = (
        dgl.heterograph({("a", "r", destination_type): (cell.ids([0, 1]), cell.ids([1, 0]))}),
        cell.tensor([[1], [3]]),
    )
    assert_close(conv(g, (x, x)).flatten(), [6, 2], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, "a")


def test_workaround(cell):
    check(cell, "copy of a")

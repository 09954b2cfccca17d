"""`RGATConv(mod="f-additive")` drops a neighbour altogether once its attention weight underflows.

It should add 1 to every weight, so that each neighbour counts. It adds 1 only to those that are above 0.
"""

import torch
from torch_geometric.nn import RGATConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Use `mod='additive'`, with `w` fixed at ones.",
    apis=["torch_geometric.nn.RGATConv"],
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def convolve(mod, cell):
    """The scores are 200 and 1, so the weights are 1 and next to nothing."""
    conv = cell.place(RGATConv(1, 1, 1, mod=mod, bias=False))
    for parameter in conv.parameters():
        torch.nn.init.ones_(parameter)
    return conv(cell.tensor([[0], [200], [1]]), cell.ids([[1, 2], [0, 0]]), cell.ids([0, 0]))[0]


@BUG.xfail
def test_reported(cell):
    assert_close(convolve("f-additive", cell), [401], cell)


def test_workaround(cell):
    assert_close(convolve("additive", cell), [401], cell)

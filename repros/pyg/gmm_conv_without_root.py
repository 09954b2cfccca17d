"""`GMMConv(root_weight=False)` fails on its first call.

It asks whether its `root` is None, and has no such attribute.
"""

import torch
from torch_geometric.nn import GMMConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AttributeError", r"no attribute 'root'", on={"torch-geometric": ">=2.0"})],
    workaround="Set `conv.root = None`.",
    apis=["torch_geometric.nn.GMMConv(root_weight)"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def convolve(conv, cell):
    """The edge lies at the kernel's centre, where the kernel is 1."""
    for parameter in conv.parameters():
        torch.nn.init.ones_(parameter)
    return cell.place(conv)(cell.tensor([[2], [3]]), cell.ids([[0], [1]]), cell.tensor([[1]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(GMMConv(1, 1, 1, 1, root_weight=False, bias=False), cell), [[0], [2]], cell)


def test_workaround(cell):
    conv = GMMConv(1, 1, 1, 1, root_weight=False, bias=False)
    conv.root = None
    assert_close(convolve(conv, cell), [[0], [2]], cell)

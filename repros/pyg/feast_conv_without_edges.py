"""`FeaStConv(add_self_loops=False)` fails on a graph without edges.

It reshapes its messages with a size of -1, which torch cannot work out when there are none.
"""

import torch
from torch_geometric.nn import FeaStConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"cannot reshape tensor of 0 elements",
            through=["feast_conv"],
            on={"torch-geometric": ">=2.0"},
        )
    ],
    workaround="Give such a graph's nodes the layer's bias, without calling it.",
    apis=["torch_geometric.nn.FeaStConv(add_self_loops)"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def build(cell):
    conv = cell.place(FeaStConv(1, 1, add_self_loops=False))
    torch.nn.init.constant_(conv.bias, 3)
    return conv


@BUG.xfail
def test_reported(cell):
    assert_close(build(cell)(cell.tensor([[1], [2]]), cell.ids([[], []])), [[3], [3]], cell)


def test_workaround(cell):
    """The bias is what the layer gives any node without in-edges."""
    conv = build(cell)
    assert_close(conv(cell.tensor([[1], [2]]), cell.ids([[0], [1]]))[0], conv.bias, cell)

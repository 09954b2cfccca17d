"""`FeaStConv(add_self_loops=False)` fails on a graph without edges, as does a lazy `GMMConv` with separate Gaussians.

Each reshapes its messages with a size of -1, which torch cannot work out when there are none.
"""

import torch
from torch_geometric.nn import FeaStConv, GMMConv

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
        ),
        Raises(
            "RuntimeError",
            r"cannot reshape tensor of 0 elements",
            through=["gmm_conv"],
            on={"torch-geometric": ">=2.0"},
            label="GMMConv",
        ),
    ],
    workaround="Give such a graph's nodes the layer's bias, without calling it.",
    apis=["torch_geometric.nn.FeaStConv(add_self_loops)"],
    affects=["torch_geometric.nn.FeaStConv(add_self_loops)", "torch_geometric.nn.GMMConv"],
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


@BUG.xfail("GMMConv")
def test_lazy_gmm_conv(cell):
    conv = cell.place(GMMConv(-1, 1, 1, 1, separate_gaussians=True))
    assert_close(conv(cell.tensor([[0, 0]]), cell.ids([[], []]), cell.tensor([[1]])[:0]), [[0]], cell)


def test_workaround(cell):
    """The bias is what the layer gives any node without in-edges."""
    conv = build(cell)
    assert_close(conv(cell.tensor([[1], [2]]), cell.ids([[0], [1]]))[0], conv.bias, cell)

"""Backward through `FiLMConv` fails on a variable that was "modified by an inplace operation".

It adds the messages in place to the output of a ReLU, which torch keeps for backward since 1.10.
"""

import torch
from torch_geometric.nn import FiLMConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"modified by an inplace operation: .* output 0 of ReluBackward",
            on={"torch-geometric": ">=2.0,<2.0.3", "torch": ">=1.10"},
        )
    ],
    workaround="Pass `act=torch.nn.LeakyReLU(0.0)`, which is the same function and keeps its input.",
    apis=["torch_geometric.nn.FiLMConv"],
    fix="PyG 2.0.3",
    confirmed={"torch-geometric": "2.0.0 2.0.2", "torch": "2.3.1"},
    clean={"torch-geometric": "2.0.3 2.0.4 2.6.1", "torch": "1.9.0"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def gradient(cell, **options):
    """With every weight 1, a lone node gives x * x + x."""
    conv, x = cell.place(FiLMConv(1, 1, **options)), cell.tensor([[2]], requires_grad=True)
    for weight in conv.parameters():
        torch.nn.init.ones_(weight)
    conv(x, cell.ids([[], []])).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell), [[5]], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, act=torch.nn.LeakyReLU(0.0)), [[5]], cell, "the gradient")

"""Backward through `cdist` fails if an operand is not contiguous.

Forward makes contiguous copies, and backward is handed the originals. PyG's `MemPooling` meets this.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#69997",
    fix="pytorch/pytorch#70016",
    symptoms=[Raises("RuntimeError", r"_cdist_backward requires X\d to be contiguous", on={"torch": "<1.11"})],
    workaround="Make the operands contiguous.",
    apis=["torch.cdist"],
    affects=["torch.cdist", "torch_geometric.nn.MemPooling"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "1.9.0 1.10.2"},
    clean={"torch": "1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def gradient(cell, prepare):
    origin = cell.tensor([[0, 0]], requires_grad=True)
    return torch.autograd.grad(torch.cdist(origin, prepare(cell.tensor([[3, 0], [4, 1]]).t())).sum(), origin)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, lambda points: points), [[-0.6, -1.8]], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, torch.Tensor.contiguous), [[-0.6, -1.8]], cell, "the gradient")

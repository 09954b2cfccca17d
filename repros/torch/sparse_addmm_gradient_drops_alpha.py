"""The gradient of `torch.sparse.addmm` ignores `alpha` if the dense factor is a transposed view.

Backward has a branch of its own for a column-major factor, and that branch does not scale its product.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pytorch/pytorch#16562"],
    symptoms=[WrongValue(on={"torch": ">=1.1,<1.12"})],
    workaround="Call .contiguous() on the dense factor.",
    apis=["torch.sparse.addmm"],
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
    requires={"torch": ">=1.1"},
    confirmed={"torch": "1.9.0 1.10.2 1.11.0"},
    clean={"torch": "1.12.1 1.13.1 2.0.1"},
)


def gradient(cell, prepare=lambda x: x):
    matrix = torch.sparse_coo_tensor(cell.ids([[0], [0]]), cell.tensor([1]), (2, 2))
    x = cell.tensor([[1, 1], [1, 1]]).t().requires_grad_()
    torch.sparse.addmm(cell.tensor([[0, 0], [0, 0]]), matrix, prepare(x), alpha=3).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell), [[3, 3], [0, 0]], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, torch.Tensor.contiguous), [[3, 3], [0, 0]], cell, "the gradient")

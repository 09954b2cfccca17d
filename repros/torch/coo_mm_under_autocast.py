"""Under a CPU's autocast, backward through `torch.sparse.mm` fails if the sparse matrix requires grad.

The product is lowered to bfloat16 inside the operator, and its backward multiplies that gradient by the float32
operand.
The report shows it with a CSR matrix on CUDA.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#144040",
    symptoms=[
        Raises("RuntimeError", r"expected m1 and m2 to have the same dtype", on={"torch": ">=2.3"}, cells=["cpu-amp"])
    ],
    workaround="Turn autocast off around the product.",
    apis=["torch.sparse.mm"],
    affects=["torch.sparse.mm", "torch.sparse.addmm"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors."},
    confirmed={"torch": "2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def weight_gradient(cell, autocast):
    w = cell.tensor([2], requires_grad=True)
    with cell.autocast(enabled=autocast):
        out = torch.sparse.mm(torch.sparse_coo_tensor(cell.ids([[0], [0]]), w, (1, 1)), cell.tensor([[3]]))
    with cell.autocast(enabled=False):
        return torch.autograd.grad(out.sum(), w)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(weight_gradient(cell, autocast=True), [3], cell, "the gradient")


def test_workaround(cell):
    assert_close(weight_gradient(cell, autocast=False), [3], cell, "the gradient")

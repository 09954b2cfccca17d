"""In training, `HeteroBatchNorm` has a wrong gradient, so the layers before it learn from the wrong signal.

The batch's mean and variance are computed under `no_grad`, and backward takes them for constants. `BatchNorm`
differentiates through both.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Use one BatchNorm for each type.",
    apis=["torch_geometric.nn.HeteroBatchNorm"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def gradient_of_the_sum(norm, cell, *types):
    """Standardised values add up to zero whatever they were, so this is zero."""
    x = cell.tensor([[1], [3]], requires_grad=True)
    return torch.autograd.grad(cell.place(norm).train()(x, *types).sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(
        gradient_of_the_sum(nn.HeteroBatchNorm(1, 1), cell, cell.ids([0, 0])), [[0], [0]], cell, "the gradient"
    )


def test_workaround(cell):
    assert_close(gradient_of_the_sum(nn.BatchNorm(1), cell), [[0], [0]], cell, "the gradient")

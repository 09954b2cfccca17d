"""The second derivative of `kl_div` is wrong if its target requires grad.

The backward for the input is a kernel whose own derivative by the target is given as zero. PyG's `MemPooling.kl_loss`
meets this.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#65466",
    related=["pytorch/pytorch#79007"],
    symptoms=[WrongValue(on={"torch": "<1.13"})],
    workaround="Write the divergence out: target * (target.log() - input).",
    severity="medium",
    apis=["torch.nn.functional.kl_div"],
    affects=["torch.nn.functional.kl_div", "torch_geometric.nn.MemPooling.kl_loss"],
    triggers=[
        Trigger(
            ["torch.nn.functional.kl_div", "torch.nn.KLDivLoss", "torch_geometric.nn.MemPooling.kl_loss"],
            data="the target requires grad, and the gradient is differentiated again",
        )
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "No graph: it is a loss between two distributions."},
    confirmed={"torch": "1.9.0 1.10.2"},
    clean={"torch": "1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def mixed_derivative(divergence, cell):
    """The slope by the input is minus the target, so this is -1."""
    x, target = cell.tensor([0], requires_grad=True), cell.tensor([1], requires_grad=True)
    (slope,) = torch.autograd.grad(divergence(x, target).sum(), x, create_graph=True)
    return torch.autograd.grad((slope + 0 * target).sum(), target)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(mixed_derivative(torch.nn.KLDivLoss(reduction="sum"), cell), [-1], cell)


def test_workaround(cell):
    assert_close(mixed_derivative(lambda x, target: target * (target.log() - x), cell), [-1], cell)

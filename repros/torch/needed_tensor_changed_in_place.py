"""The backward pass needs a tensor that was changed in place after it was used.

The message gives the tensor's shape and the operation that made it.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="MinkaiXu/GeoDiff#4",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"needed for gradient computation has been modified by an inplace operation",
            guess=True,
            on={"torch": ""},
        )
    ],
    workaround="Write `h = h + x` for `h += x`, and clone a tensor before you assign to a part of it. "
    "`torch.autograd.set_detect_anomaly(True)` shows the forward line.",
    causes={
        "A residual is added in place, after an activation": "no `+=` or `inplace=True` touches a layer's output",
        "The optimiser steps between two backward passes": "every `backward()` comes before `step()`",
    },
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)


def gradient(add, cell):
    x = cell.tensor([0], requires_grad=True)
    add(x.sigmoid(), x).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(torch.Tensor.add_, cell), [1.25], cell)


def test_workaround(cell):
    assert_close(gradient(torch.add, cell), [1.25], cell)

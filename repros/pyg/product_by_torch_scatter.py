"""`MulAggregation` gives a factor of 0 no gradient, and gives 0 for the empty products of a graph without edges.

torch-scatter divides the product by each factor, and returns early if there is none. PyG calls it in 2.1, and on any
torch before 1.12.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1,<2.2"}),
        WrongValue(on={"torch-geometric": ">=2.2", "torch": "<1.12", "torch-scatter": ""}),
    ],
    workaround="Take each set's product with torch's `prod`.",
    apis=["torch_geometric.nn.MulAggregation"],
    confirmed={"torch-geometric": "2.1.0.post1"},
    clean={"torch-geometric": "2.2.0 2.3.1 2.6.1"},
    only={"fp32": "The fault is in the formula.", "full": "It takes plain tensors."},
)


def set_by_set(x, index, dim_size):
    return torch.stack([x[index == node].prod(0) for node in range(dim_size)])


def gradient(multiply, cell):
    x = cell.tensor([[0], [3]], requires_grad=True)
    multiply(x, cell.ids([0, 0]), dim_size=1).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(nn.MulAggregation(), cell), [[3], [0]], cell, "the gradient")


@BUG.xfail
def test_without_factors(cell):
    assert_close(nn.MulAggregation()(cell.tensor([[2]])[:0], cell.ids([]), dim_size=1), [[1]], cell)


def test_workaround(cell):
    assert_close(gradient(set_by_set, cell), [[3], [0]], cell, "the gradient")
    assert_close(set_by_set(cell.tensor([[2]])[:0], cell.ids([]), 1), [[1]], cell)

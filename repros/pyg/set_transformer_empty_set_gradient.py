"""One node without neighbours makes the gradients of `SetTransformerAggregation` NaN.

Attention over an empty set is NaN before torch 2.5. The fix for the report replaced that in the output, and backward
still passes through it.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7899",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3", "torch": "<2.5"})],
    workaround="Add self loops, so that no set is empty.",
    apis=["torch_geometric.nn.SetTransformerAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "2.0.1 2.3.1"},
    clean={"torch": "2.7.1 2.15.0"},
)


def has_finite_gradients(cell, index):
    aggr = cell.place(nn.SetTransformerAggregation(2))
    aggr(cell.tensor([[1, 2], [3, 4]]), cell.ids(index), dim_size=2)[0].sum().backward()
    return all(weight.grad.isfinite().all() for weight in aggr.parameters())


@BUG.xfail
def test_reported(cell):
    assert_equal(has_finite_gradients(cell, [0, 0]), True)


def test_workaround(cell):
    assert_equal(has_finite_gradients(cell, [0, 1]), True)

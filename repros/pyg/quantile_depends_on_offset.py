"""The quantile of a set depends on how many elements come before it, and in half precision may be another set's.

The set's offset is added to the quantile's position in floating point, before that is rounded. So "nearest" breaks a
tie by the parity of the offset, and past 256 elements in bfloat16, or 2048 in float16, the sum itself is rounded.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1"}),
        WrongValue(on={"torch-geometric": ">=2.1"}, cells=["fp16", "bf16"], label="half"),
    ],
    workaround='Use another interpolation than "nearest", and leave this module in float32.',
    apis=["torch_geometric.nn.QuantileAggregation"],
    only={"full": "It takes plain tensors."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def last_median(aggr, cell):
    """The last set's only element is at 4097, which neither half precision can hold."""
    return aggr(cell.tensor([[0]] * 4097 + [[5], [0], [0]]), cell.ids([0] * 4097 + [1, 2, 2]))[1]


@BUG.xfail
def test_reported(cell):
    aggr = cell.place(nn.QuantileAggregation(0.5, "nearest"))
    assert_close(aggr(cell.tensor([[1], [2], [0], [1], [2]]), cell.ids([0, 0, 1, 2, 2])), [[1], [0], [1]], cell)


@BUG.xfail("half")
def test_half(cell):
    assert_close(last_median(cell.place(nn.MedianAggregation()), cell), [5], cell)


def test_workaround(cell):
    assert_close(last_median(nn.MedianAggregation().to(cell.device), cell), [5], cell)

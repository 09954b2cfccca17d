"""`PowerMeanAggregation` never returns more than the p-th root of 100, which is 10 for a quadratic mean.

The bound that guards its inputs is applied again to the mean of their powers, so values well inside it are cut off, and
lose their gradient.
From 2.8 the bound is the option `clamp_max`, whose documentation does not say that it is applied twice. So is
its new floor `clamp_min`, which makes the quadratic mean of no input, or of small ones, 0.01.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#10366"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Scale the features down before it, and up again after.",
    apis=["torch_geometric.nn.PowerMeanAggregation"],
    affects=["torch_geometric.nn.PowerMeanAggregation", "torch_geometric.nn.GENConv"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def quadratic_mean(cell, scale=1):
    return scale * nn.PowerMeanAggregation(2.0)(cell.tensor([[20], [20]]) / scale, cell.ids([0, 0]))


@BUG.xfail
def test_reported(cell):
    assert_close(quadratic_mean(cell), [[20]], cell)


def test_workaround(cell):
    assert_close(quadratic_mean(cell, 16), [[20]], cell)

"""The variance and standard deviation of values that lie close together are wrong, and a variance may be negative.

It is computed as the mean of the squares less the square of the mean, which are rounded before they cancel.
`HeteroBatchNorm` takes its variance in this way too.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Subtract each set's mean first.",
    apis=["torch_geometric.nn.VarAggregation"],
    affects=[
        "torch_geometric.nn.VarAggregation",
        "torch_geometric.nn.EGConv",
        "torch_geometric.nn.HeteroBatchNorm",
        "torch_geometric.nn.StdAggregation",
        "torch_geometric.nn.aggr.fused.FusedAggregation",
    ],
    pitfall=True,
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def variance(cell, centre):
    x, index = cell.tensor([[10000], [10002]]), cell.ids([0, 0])
    return nn.VarAggregation()(x - centre * nn.MeanAggregation()(x, index)[index], index)


@BUG.xfail
def test_reported(cell):
    assert_close(variance(cell, centre=False), [[1]], cell)


def test_workaround(cell):
    assert_close(variance(cell, centre=True), [[1]], cell)

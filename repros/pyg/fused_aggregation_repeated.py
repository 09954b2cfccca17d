"""If `MultiAggregation` is given a mean twice, the first is a sum.

The fused reductions are finished by looking each one up by its name, which finds only the last. A repeated variance or
standard deviation is left as a sum of squares in the same way.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2"})],
    workaround="Name each aggregation once, and repeat its columns.",
    apis=["torch_geometric.nn.MultiAggregation"],
    affects=["torch_geometric.nn.MultiAggregation", "torch_geometric.nn.aggr.fused.FusedAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def aggregated(names, cell):
    return nn.MultiAggregation(names)(cell.tensor([[1], [3]]), cell.ids([0, 0]))


@BUG.xfail
def test_reported(cell):
    assert_close(aggregated(["mean", "mean"], cell), [[2, 2]], cell)


def test_workaround(cell):
    assert_close(aggregated(["mean"], cell).repeat(1, 2), [[2, 2]], cell)

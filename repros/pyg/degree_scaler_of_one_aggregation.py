"""`DegreeScalerAggregation` refuses a list of scalers for a single aggregation.

Whether to wrap `scaler` in a list is decided by the type of `aggr`.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("ValueError", r"Unknown scaler", on={"torch-geometric": ">=2.1"})],
    workaround="Give both as lists.",
    apis=["torch_geometric.nn.DegreeScalerAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def scaled(aggr, cell):
    """The mean degree in training was 1, and this node's is 2."""
    layer = cell.place(nn.DegreeScalerAggregation(aggr, ["identity", "linear"], torch.tensor([0, 1])))
    return layer(cell.tensor([[1], [3]]), cell.ids([0, 0]))


@BUG.xfail
def test_reported(cell):
    assert_close(scaled("mean", cell), [[2, 4]], cell)


def test_workaround(cell):
    assert_close(scaled(["mean"], cell), [[2, 4]], cell)

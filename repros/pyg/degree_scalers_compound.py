"""Given several scalers, `DegreeScalerAggregation` and `PNAConv` apply each to the result of the one before.

The loop over the scalers overwrites the aggregate that all of them should start from.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#5515",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1,<2.2"})],
    workaround="Use one aggregation for each scaler, and concatenate their outputs.",
    apis=["torch_geometric.nn.DegreeScalerAggregation"],
    fix="pyg-team/pytorch_geometric#5515, in 2.2.0",
    confirmed={"torch-geometric": "2.1.0.post1"},
    clean={"torch-geometric": "2.2.0 2.3.1 2.6.1"},
    only={"fp32": "The fault is in the formula.", "full": "It takes plain tensors."},
)


def scaled(cell, *scalers):
    """A sum of 4, at a node with twice the usual degree."""
    aggr = cell.place(nn.DegreeScalerAggregation(["sum"], list(scalers), deg=torch.tensor([0, 1])))
    return aggr(cell.tensor([[1], [3]]), cell.ids([0, 0]), dim_size=1)


@BUG.xfail
def test_reported(cell):
    assert_close(scaled(cell, "linear", "identity"), [[8, 4]], cell)


def test_workaround(cell):
    assert_close(torch.cat([scaled(cell, "linear"), scaled(cell, "identity")], 1), [[8, 4]], cell)

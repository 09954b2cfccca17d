"""`StdAggregation` gives 0.003 for a node with no neighbours, or with equal ones.

The variance is raised to 1e-5 to keep the root's gradient finite, and the root of that is returned.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#7334",
    fix="pyg-team/pytorch_geometric#7334, in 2.4.0",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1,<2.4"})],
    workaround="Set the results up to 0.0032 to zero.",
    apis=["torch_geometric.nn.StdAggregation"],
    affects=["torch_geometric.nn.StdAggregation", "torch_geometric.nn.aggr.fused.FusedAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1"},
    clean={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def deviations(cell):
    return nn.StdAggregation()(cell.tensor([[1], [1]]), cell.ids([0, 0]), dim_size=2)


@BUG.xfail
def test_reported(cell):
    assert_close(deviations(cell), [[0], [0]], cell)


def test_workaround(cell):
    assert_close(torch.threshold(deviations(cell), 0.0032, 0), [[0], [0]], cell)

"""`EquilibriumAggregation` fails in half precision.

Its search starts from float32 zeros, whatever the dtype of its weights.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, meets

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"must have the same dtype|expected scalar type",
            on={"torch-geometric": ">=2.1"},
            cells=["fp16", "bf16"],
        )
    ],
    workaround="Keep this module in float32.",
    apis=["torch_geometric.nn.EquilibriumAggregation"],
    only={"full": "It takes plain tensors."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def shape_in(dtype, cell):
    aggr = nn.EquilibriumAggregation(1, 1, [2]).to(cell.device, dtype)
    return list(aggr(cell.tensor([[1]]).to(dtype), cell.ids([0])).shape)


@BUG.xfail
@meets("layer_norm_under_cpu_autocast")
def test_reported(cell):
    assert_equal(shape_in(cell.dtype, cell), [1, 1])


@meets("layer_norm_under_cpu_autocast")
def test_workaround(cell):
    assert_equal(shape_in(torch.float32, cell), [1, 1])

"""A layer or a loader gets a NumPy array where it needs a tensor.

`Data` stores anything. An array's `size` is a number, so PyG's `x.size(0)` fails with "'int' object is not callable".
"""

import numpy
import torch
from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10597",
    mistake=True,
    symptoms=[
        Raises("TypeError", r"'int' object is not callable", through=["size"], on={"torch-geometric": ""}),
        Raises(
            ["TypeError", "AttributeError"],
            r"must be Tensor, not numpy\.ndarray"
            r"|'numpy\.ndarray' object has no attribute '(dim|index_select|device|numel)'",
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Convert each array: `torch.from_numpy(array)`, with `.float()` for features and `.long()` for "
    "`edge_index`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

FEATURES = [[1.0], [3.0]]


def convolved(x, cell):
    return on_pyg.with_unit_weights(GCNConv(1, 1), cell)(x, cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(numpy.array(FEATURES), cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved(torch.tensor(numpy.array(FEATURES).tolist()), cell), [[2], [2]], cell)

"""`TypedLinear` with block-diagonal weights fails on features that are transposed, or sliced by columns.

It cuts the rows into blocks with `view`, which needs them to be contiguous.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"view size is not compatible", on={"dgl": ">=0.8"})],
    workaround="Pass x.contiguous().",
    apis=["dgl.nn.TypedLinear"],
    affects=["dgl.nn.TypedLinear", "dgl.nn.pytorch.TypedLinear"],
    only={"fp32": "It fails before it computes.", "full": "It takes no graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, passed):
    layer = cell.place(dgl.nn.TypedLinear(2, 2, num_types=1, regularizer="bdd", num_bases=2))
    torch.nn.init.constant_(layer.W, 2)
    x = cell.tensor([[1, 2, 0], [3, 4, 0]])[:, :2]
    assert_close(layer(passed(x), cell.ids([0, 0])), [[2, 4], [6, 8]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda x: x)


def test_workaround(cell):
    check(cell, lambda x: x.contiguous())

"""A layer gets integer features, and its weights are floats.

Features from a list of whole numbers are int64, and so are the atom types of molecule datasets.
"""

import torch
from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#1299",
    related=["pyg-team/pytorch_geometric#1660"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"[Ee]xpected (object of )?scalar type ((Long|Int) but .*Float|Float but .*(Long|Int))"
            r"|same dtype, but got:? ((Long|Int) and Float|(long int|long long|long|int|__int64) != float)",
            through=["linear", "matmul", "mm", "addmm"],
            on={"torch-geometric": ""},
        ),
        Raises(
            "RuntimeError",
            r"mat1 and mat2 must have the same dtype\s*($|\n)",
            through=["linear"],
            guess=True,
            on={"torch-geometric": ""},
        ),
        Raises(
            "RuntimeError",
            r"Found dtype Long but expected Float|result type Float can't be cast to the desired output type Long",
            through=["gcn_norm"],
            on={"torch-geometric": ""},
        ),
        Raises(
            "RuntimeError",
            r"result type Float can't be cast to the desired output type Long",
            guess=True,
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Call `x.float()` on counts and measurements. Put categories, such as atom types, through "
    "`torch.nn.Embedding`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def convolved(x, cell):
    return on_pyg.with_unit_weights(GCNConv(1, 1), cell)(x, cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(torch.tensor([[1], [3]]), cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved(torch.tensor([[1], [3]]).float(), cell), [[2], [2]], cell)

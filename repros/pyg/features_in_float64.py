"""A layer gets float64 input, and its weights are float32.

NumPy and pandas make float64, and `torch.from_numpy` and `torch.tensor` keep it. Edge weights in float64 turn the
features into it too, and the next layer fails.
"""

import torch
from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#1134",
    related=["pyg-team/pytorch_geometric#2557"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"[Ee]xpected (object of )?scalar type (Double but .*Float|Float but .*Double)"
            r"|same dtype, but got:? (Double and Float|Float and Double|double != float|float != double)",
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
    ],
    workaround="Call `.float()` on the features, and on edge weights and edge features. Leave `edge_index` as it is.",
    causes={
        "The node features are float64": "`data.x.dtype == torch.float32`",
        "The edge weights or features are": "`data.edge_attr.dtype == torch.float32`",
        "The model was made double, and the data was not": "`next(model.parameters()).dtype == data.x.dtype`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

FEATURES = [[1.0], [3.0]]


def convolved(x, cell):
    return on_pyg.with_unit_weights(GCNConv(1, 1), cell)(x, cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(torch.tensor(FEATURES, dtype=torch.float64), cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved(torch.tensor(FEATURES, dtype=torch.float64).float(), cell), [[2], [2]], cell)

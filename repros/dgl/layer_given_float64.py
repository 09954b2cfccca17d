"""A layer gets float64 features, and its weights are float32.

NumPy and pandas make float64, and `torch.from_numpy` and `torch.tensor` keep it.
"""

import dgl
import torch
from dgl.nn.pytorch import GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#3052",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"[Ee]xpected (object of )?scalar type (Double but .*Float|Float but .*Double)"
            r"|same dtype, but got:? (Double and Float|Float and Double|double != float|float != double)",
            through=["linear", "matmul", "mm", "addmm"],
            on={"dgl": ""},
        ),
        Raises(
            "RuntimeError",
            r"mat1 and mat2 must have the same dtype\s*($|\n)",
            through=["linear"],
            guess=True,
            on={"dgl": ""},
        ),
    ],
    workaround="Call `.float()` on the node and edge features.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

FEATURES = [[1.0], [3.0]]


def convolved(x):
    return GraphConv(1, 1, weight=False, bias=False)(dgl.graph(([0, 1], [1, 0])), x, weight=torch.ones(1, 1))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(torch.tensor(FEATURES, dtype=torch.float64)), [[3], [1]], cell)


def test_workaround(cell):
    assert_close(convolved(torch.tensor(FEATURES, dtype=torch.float64).float()), [[3], [1]], cell)

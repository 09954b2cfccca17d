"""A message function joins node and edge features of different dtypes.

DGL's kernels convert nothing. Edge weights from NumPy or SciPy are float64.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#4630",
    mistake=True,
    symptoms=[
        Raises(
            "DGLError",
            r"The (node features'|operands) data type .*(float64|int64|int32).* convert them to the same type",
            on={"dgl": ""},
        )
    ],
    workaround='Convert one to the other\'s dtype: `g.edata["w"] = g.edata["w"].float()`.',
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def weighted(dtype, cell):
    g = dgl.graph(([0], [1]))
    g.ndata["x"], g.edata["w"] = cell.tensor([1, 3]), torch.tensor([2], dtype=dtype)
    g.update_all(fn.u_mul_e("x", "w", "m"), fn.sum("m", "out"))
    return g.ndata["out"]


@BUG.xfail
def test_reported(cell):
    assert_close(weighted(torch.float64, cell), [0, 2], cell)


def test_workaround(cell):
    assert_close(weighted(torch.float32, cell), [0, 2], cell)

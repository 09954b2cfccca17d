"""A message of two operands is wrong in silence if their dtypes differ, as they do in a layer under autocast.

The kernel reads both buffers in the first one's dtype. DGL 0.6 refuses such a pair.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, on_dgl, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.5,<0.6"}, cells=["fp32"]),
        WrongValue(on={"dgl": ">=0.5,<0.6"}, cells=["cpu-amp"], varies=True, label="autocast"),
    ],
    workaround="Convert both operands to one dtype.",
    apis=["dgl.ops.u_mul_e_sum"],
    affects=["dgl.ops.gspmm", "dgl.nn.pytorch.NNConv"],
    only={"cpu": "Only a CPU's kernels were read.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

GRAPH = Graph(2, [(0, 1), (1, 0)], x=[[1], [2]])


def is_right_or_refused(cell, w):
    try:
        return dgl.ops.u_mul_e_sum(on_dgl.structure(GRAPH), cell.tensor(GRAPH.x), w).tolist() == [[8], [3]]
    except dgl.DGLError as error:
        return "data type" in str(error)


@BUG.xfail
@only(fp32="The weights are in float64.")
def test_reported(cell):
    assert_equal(is_right_or_refused(cell, cell.tensor([[3], [4]]).double()), True)


@BUG.xfail("autocast")
@only(amp="Autocast gives the weights their dtype.")
def test_autocast(cell):
    assert_equal(is_right_or_refused(cell, torch.mm(cell.tensor([[3], [4]]), cell.tensor([[1]]))), True)


@only(fp32="The weights are in float64.")
def test_workaround(cell):
    x, w = cell.tensor(GRAPH.x), cell.tensor([[3], [4]]).double()
    assert_close(dgl.ops.u_mul_e_sum(on_dgl.structure(GRAPH), x, w.to(x.dtype)), [[8], [3]], cell)

"""`SetTransformerEncoder` gives NaN gradients on a batch whose graphs differ in size.

A smaller graph is padded with rows whose scores are all -inf. Their softmax is NaN, and though the forward pass drops
those rows, the backward pass multiplies by them.
"""

import dgl
import torch
from dgl.nn import pytorch as nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2658",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.6"})],
    workaround="Batch graphs of one size only.",
    apis=["dgl.nn.pytorch.SetTransformerEncoder"],
    fix="dmlc/dgl#2658",
    only={"fp32": "It is NaN in any precision.", "full": "It takes a batch of whole graphs."},
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, sizes):
    g = dgl.batch([on_dgl.structure(Graph(size, []), cell.device) for size in sizes])
    x = cell.tensor(Graph(sum(sizes), []).x, requires_grad=True)
    cell.place(nn.SetTransformerEncoder(2, 1, 2, 2))(g, x)[:, 0].sum().backward()
    assert_equal(int(torch.isnan(x.grad).sum()), 0, "the number of NaNs in the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, [2, 1])


def test_workaround(cell):
    check(cell, [2, 2])

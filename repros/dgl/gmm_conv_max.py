"""`GMMConv` with `max` and several kernels gives more than its largest message.

It takes the maximum for each kernel apart and then adds those up, where the formula joins the kernels first.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#4885",
    related=["dmlc/dgl#4903"],
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    workaround="Add the kernels up on each edge, and reduce that with dgl.ops.copy_e_max.",
    apis=["dgl.nn.GMMConv(allow_zero_in_degree)"],
    affects=["dgl.nn.GMMConv(allow_zero_in_degree)", "dgl.nn.pytorch.GMMConv"],
    only={"fp32": "The order of the steps is wrong in any precision.", "full": "A block takes the same steps."},
    confirmed={
        "dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

GRAPH = Graph(2, [(0, 0), (1, 0), (0, 1)], x=[[1, 0], [0, 1]])


def check(cell, apply):
    """Both kernels weigh 1 on every edge, and each passes one column on. So all messages and outputs are equal."""
    conv = cell.place(dgl.nn.GMMConv(2, 1, dim=1, n_kernels=2, aggregator_type="max", bias=False))
    conv.fc.weight.data.copy_(torch.eye(2))
    torch.nn.init.zeros_(conv.mu)
    g = on_dgl.whole(GRAPH, cell)
    out = apply(conv, g, g.ndata["x"], cell.tensor([[0]] * 3))
    assert_close(out / out[1], [[1], [1]], cell)


def composed(conv, g, x, pseudo):
    weights = (-0.5 * ((pseudo[:, None] - conv.mu) * conv.inv_sigma).pow(2).sum(-1, keepdim=True)).exp()
    return dgl.ops.copy_e_max(g, dgl.ops.u_mul_e(g, conv.fc(x).view(len(x), 2, 1), weights).sum(1))


@BUG.xfail
def test_reported(cell):
    check(cell, lambda conv, *inputs: conv(*inputs))


def test_workaround(cell):
    check(cell, composed)

"""Second derivatives through the products and the softmax of `dgl.sparse` are lost in silence.

Their backward calls the kernels outside autograd.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#5045",
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Use dgl.ops, whose products can be differentiated twice.",
    apis=["dgl.ops.copy_u_sum"],
    affects=["dgl.ops.copy_u_sum", "dgl.DGLGraph.adj"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)


def second_derivative(cell, product):
    """Of (Ax)**2 + x**2, where A is 1: 2 + 2."""
    x = cell.tensor([[3]], requires_grad=True)
    (first,) = torch.autograd.grad((product(x) ** 2 + x**2).sum(), x, create_graph=True)
    return torch.autograd.grad(first.sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    matrix = on_dgl.sparse_library().from_coo(cell.ids([0]), cell.ids([0]))
    assert_close(second_derivative(cell, lambda x: matrix @ x), [[4]], cell)


def test_workaround(cell):
    g = on_dgl.structure(Graph(1, [(0, 0)]), cell.device)
    assert_close(second_derivative(cell, lambda x: dgl.ops.copy_u_sum(g, x)), [[4]], cell)

"""Backward through `max` or `min` over neighbours fails when each node's feature is a scalar.

DGL adds a dimension for the kernel. It takes that off the output again, and leaves it on the winners' indices.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2250",
    symptoms=[
        Raises(
            "RuntimeError", r"Index tensor must have (the )?same (number of )?dimensions", on={"dgl": ">=0.5,<0.5.3"}
        )
    ],
    workaround="Give the features a second dimension of size 1.",
    apis=["dgl.ops.copy_u_max"],
    affects=["dgl.ops.gspmm", "dgl.DGLGraph.update_all"],
    fix="dmlc/dgl#2250",
    only={"fp32": "Precision plays no part.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, shape):
    g, x = on_dgl.structure(Graph(2, [(0, 0), (1, 0), (1, 1)]), cell.device), cell.tensor([1, 2], requires_grad=True)
    dgl.ops.copy_u_max(g, x.view(shape)).sum().backward()
    assert_close(x.grad, [0, 2], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, [2])


def test_workaround(cell):
    check(cell, [2, 1])

"""The sum or difference of two matrices of `dgl.sparse`, such as `A + diag(w)`, passes no gradient to their values.

Unless both are diagonal, the result is outside autograd. If the loss has any other term, nothing says so.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5022",
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Concatenate the two matrices' entries with from_coo: products add up repeated entries.",
    severity="medium",
    apis=["dgl.DGLGraph.adj"],
    triggers=[
        Trigger(["dgl.sparse.add", "dgl.sparse.sub"], data="a matrix's values require grad"),
        Trigger(
            [
                "dgl.sparse.from_coo",
                "dgl.sparse.from_csr",
                "dgl.sparse.from_csc",
                "dgl.sparse.spmatrix",
                "dgl.sparse.diag",
            ],
            data="its values require grad, and it is added to another matrix",
        ),
    ],
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[2], [3]], w=[5])


def added(matrix, d):
    return matrix + dgl.sparse.diag(d)


def concatenated(matrix, d):
    nodes = torch.arange(len(d), device=d.device)
    return dgl.sparse.from_coo(
        torch.cat([matrix.row, nodes]), torch.cat([matrix.col, nodes]), torch.cat([matrix.val, d])
    )


def check(add, graph, cell):
    """The gradient of the sum of all entries of A + diag(d), plus that of d."""
    on_dgl.sparse_library()
    g, _ = on_dgl.loaded(graph, cell)
    d = g.ndata["x"][:, 0].clone().requires_grad_()
    matrix = dgl.sparse.from_coo(*g.edges(), g.edata["w"], (len(d), len(d)))
    (gradient,) = torch.autograd.grad(add(matrix, d).val.sum() + d.sum(), d)
    assert_close(gradient, [2] * len(d), cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(added, REPORTED, cell)


@BUG.xfail(when=lambda graph: True)  # The diagonal gets no gradient, whatever the edges.
@given_graphs()
def test_any_graph(cell, graph):
    check(added, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(concatenated, graph, cell)

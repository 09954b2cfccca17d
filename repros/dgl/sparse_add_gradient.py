"""The sum or difference of two matrices of `dgl.sparse`, such as `A + diag(w)`, passes no gradient to their values.

Unless both are diagonal, the result is outside autograd. If the loss has any other term, nothing says so.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#5022",
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Concatenate the two matrices' entries with from_coo: products add up repeated entries.",
    apis=["dgl.DGLGraph.adj"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)


def gradient(cell, add):
    """Of the sum of all entries of A + diag(w), plus that of w."""
    sparse, w = on_dgl.sparse_library(), cell.tensor([2, 3], requires_grad=True)
    matrix = sparse.from_coo(cell.ids([0]), cell.ids([1]), cell.tensor([5]), (2, 2))
    return torch.autograd.grad(add(sparse, matrix, w).val.sum() + w.sum(), w)[0]


def concatenated(sparse, matrix, w):
    nodes = torch.arange(len(w), device=w.device)
    return sparse.from_coo(torch.cat([matrix.row, nodes]), torch.cat([matrix.col, nodes]), torch.cat([matrix.val, w]))


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, lambda sparse, matrix, w: matrix + sparse.diag(w)), [2, 2], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, concatenated), [2, 2], cell, "the gradient")

"""`DenseChebConv` fails unless it is given `lambda_max`, which is optional.

It finds the eigenvalue with `torch.eig`, which torch 1.13 removed.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"is now removed.*torch\.linalg\.eig", on={"dgl": "", "torch": ">=1.13"})],
    workaround="Pass lambda_max, from torch.linalg.eigvals of the normalised Laplacian.",
    apis=["dgl.nn.DenseChebConv"],
    affects=["dgl.nn.DenseChebConv", "dgl.nn.pytorch.DenseChebConv"],
    only={"fp32": "torch finds no eigenvalues in half precision.", "full": "It takes a matrix."},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0", "torch": "2.0.1 2.3.1"},
    clean={"torch": "1.10.2"},
)


def check(cell, lambda_max):
    """On one undirected edge the eigenvalue is 2, so the first-order term is minus the neighbour."""
    conv = cell.place(dgl.nn.pytorch.DenseChebConv(1, 1, k=2, bias=False))
    torch.nn.init.ones_(conv.W)
    assert_close(conv(cell.tensor([[0, 1], [1, 0]]), cell.tensor([[1], [4]]), lambda_max), [[-3], [3]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, None)


def test_workaround(cell):
    check(cell, 2.0)

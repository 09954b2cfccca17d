"""A second derivative through an embedding fails when no row is looked up, as for a relation without edges.

The backward of its backward reshapes the rows to [0, -1], and torch cannot infer -1 from no elements.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"cannot reshape tensor of 0 elements into shape \[0, -1\]", on={"torch": ">=1.9"})
    ],
    workaround="Look the rows up with index_select.",
    apis=["torch.nn.functional.embedding"],
    affects=[
        "torch.nn.functional.embedding",
        "dgl.nn.pytorch.TransE",
        "dgl.nn.pytorch.TransR",
        "torch_geometric.nn.HEATConv",
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"fp32": "It fails on a shape, in any precision.", "full": "It takes no graph."},
    confirmed={"torch": "1.10.2 2.0.1 2.3.1 2.16.0"},
)


def check(cell, look_up):
    table = cell.tensor([[1, 2]], requires_grad=True)
    loss = look_up(cell.ids([]), table).pow(2).sum() + table.pow(2).sum()
    (first,) = torch.autograd.grad(loss, table, create_graph=True)
    assert_close(torch.autograd.grad(first.sum(), table)[0], [[2, 2]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, torch.nn.functional.embedding)


def test_workaround(cell):
    check(cell, lambda ids, table: table.index_select(0, ids))

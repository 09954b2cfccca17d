"""Backward through `dense_to_sparse` fails if it was given a batch of matrices.

It picks the values by their indices, and then shifts those indices in place.
"""

import torch
from torch_geometric.utils import dense_to_sparse

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10318",
    related=["pyg-team/pytorch_geometric#10758"],
    symptoms=[Raises("RuntimeError", r"modified by an inplace operation", on={"torch-geometric": ">=2.4"})],
    workaround="Join the matrices with `torch.block_diag`.",
    apis=["torch_geometric.utils.dense_to_sparse"],
    only={"fp32": "Values are only moved.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1"},
)


def gradient(cell, prepare):
    matrices = cell.tensor([[[0, 2], [0, 0]], [[0, 0], [3, 0]]], requires_grad=True)
    dense_to_sparse(prepare(matrices))[1].sum().backward()
    return matrices.grad


@BUG.xfail
def test_reported(cell):
    assert_equal(gradient(cell, lambda matrices: matrices), [[[0, 1], [0, 0]], [[0, 0], [1, 0]]])


def test_workaround(cell):
    assert_equal(gradient(cell, lambda matrices: torch.block_diag(*matrices)), [[[0, 1], [0, 0]], [[0, 0], [1, 0]]])

"""Backward fails through the edge weights that `ASAPooling` returns.

They come from `index_select` on a sparse matrix of attention scores, whose backward torch lacks. So the next
convolution cannot use them in training.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "NotImplementedError",
            r"aten::index_add_?' with arguments from the 'Sparse",
            on={"torch-geometric": ">=2.4"},
        ),
        Raises("RuntimeError", r"indices expected sparse coordinate tensor layout", on={"torch-geometric": ">=2.4"}),
        Raises(
            "NotImplementedError",
            r"'aten::indices' with arguments from the 'SparseCsr",
            on={"torch-geometric": ">=2.4", "torch": "<2.0"},
        ),
    ],
    workaround="Detach the weights that it returns.",
    apis=["torch_geometric.nn.ASAPooling", "torch_geometric.nn.pool.select.SelectTopK"],
    requires={"torch-geometric": ">=2.4"},  # It was built on torch-sparse before.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def gradient(cell, prepare):
    """A lone node is its own cluster, with a share of 1 whatever its features."""
    x = cell.tensor([[1]], requires_grad=True)
    pool = cell.place(nn.ASAPooling(1, add_self_loops=True))
    out, _, weights, *_ = pool(x, cell.ids([[0], [0]]), cell.tensor([2]))
    return torch.autograd.grad(0 * out.sum() + prepare(weights).sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, torch.clone), [[0]], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, torch.detach), [[0]], cell, "the gradient")

"""Backward through `GraphConv` fails on a sorted `EdgeIndex` between two sides of different sizes.

The backward of `EdgeIndex.matmul(transpose=True)` builds its matrix with the two sizes swapped. On torch 1 it
takes another path.
"""

import torch_geometric
from torch_geometric.nn import GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"shapes cannot be multiplied",
            through=["edge_index"],
            on={"torch-geometric": ">=2.6", "torch": ">=2.0"},
        )
    ],
    workaround="Pass a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex"],
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.5.3", "torch": "1.12.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def gradient(cell, plain=False):
    edges = torch_geometric.EdgeIndex(cell.ids([[0, 2, 2], [0, 0, 1]]), sparse_size=(3, 2), sort_order="col")
    conv, x = on_pyg.with_unit_weights(GraphConv(1, 1), cell), cell.tensor([[1], [2], [3]], requires_grad=True)
    conv((x, cell.tensor([[0], [0]])), edges.as_tensor() if plain else edges).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell), [[1], [0], [2]], cell)


def test_workaround(cell):
    assert_close(gradient(cell, plain=True), [[1], [0], [2]], cell)

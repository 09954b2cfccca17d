"""With torch-sparse, backward through a weighted `GraphConv(aggr="max")` fails on a sorted `EdgeIndex` without edges.

`EdgeIndex.matmul` hands it to torch-sparse, whose backward looks up an edge for each maximum though there is none.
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
            "IndexError",
            r"index out of range in self",
            on={"torch-geometric": ">=2.6", "torch-sparse": ""},
            cells=["cpu"],
        )
    ],
    workaround="Pass a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex"],
    affects=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex", "torch_geometric.EdgeIndex.matmul"],
    confirmed={"torch-geometric": "2.6.1"},
    only={
        "cpu": "CUDA has another kernel.",
        "fp32": "It fails in any precision.",
        "full": "It does not depend on sampling.",
    },
)


def gradient(cell, plain=False):
    edges = torch_geometric.EdgeIndex(cell.ids([[], []]), sparse_size=(1, 1), sort_order="col")
    conv, x = on_pyg.with_unit_weights(GraphConv(1, 1, "max"), cell), cell.tensor([[2]], requires_grad=True)
    conv(x, edges.as_tensor() if plain else edges, cell.tensor([], requires_grad=True)).sum().backward()
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell), [[1]], cell)


def test_workaround(cell):
    assert_close(gradient(cell, plain=True), [[1]], cell)

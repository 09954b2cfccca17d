"""Backward into the weights of a `SparseTensor` fails if it has parallel edges.

PyG multiplies by way of torch's CSR format, whose gradient has one entry for each distinct pair of nodes.
"""

import torch
from torch_geometric.nn import GraphConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7428",
    symptoms=[
        Raises(
            "RuntimeError",
            r"SparseCompressedTensorBackward0 returned an invalid gradient",
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.1"},
        )
    ],
    workaround="Pass `edge_index` and the weights apart.",
    apis=["torch_geometric.nn.GraphConv"],
    affects=[
        "torch_geometric.nn.GraphConv",
        "torch_geometric.nn.APPNP",
        "torch_geometric.nn.ARMAConv",
        "torch_geometric.nn.ChebConv",
        "torch_geometric.nn.DNAConv",
        "torch_geometric.nn.FAConv",
        "torch_geometric.nn.GCN2Conv",
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.GINConv",
        "torch_geometric.nn.GatedGraphConv",
        "torch_geometric.nn.LEConv",
        "torch_geometric.nn.LGConv",
        "torch_geometric.nn.MixHopConv",
        "torch_geometric.nn.PANConv",
        "torch_geometric.nn.PDNConv",
        "torch_geometric.nn.ResGatedGraphConv",
        "torch_geometric.nn.SAGEConv",
        "torch_geometric.nn.SGConv",
        "torch_geometric.nn.SSGConv",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.nn.SuperGATConv",
        "torch_geometric.nn.TAGConv",
    ],
    confirmed={"torch-geometric": "2.3.1", "torch": "2.3.1"},
    fix="pyg-team/pytorch_geometric#7428, in 2.4.0",
    clean={"torch-geometric": "2.0.2 2.4.0 2.6.1 2.7.0"},
    only={
        "cpu": "CUDA takes another path.",
        "fp32": "It fails in any precision.",
        "full": "It does not depend on sampling.",
    },
)


def gradient(cell, as_matrix):
    conv, w = on_pyg.with_unit_weights(GraphConv(1, 1), cell), cell.tensor([1, 1], requires_grad=True)
    src, dst = cell.ids([0, 0]), cell.ids([1, 1])
    graph = (
        [SparseTensor(row=dst, col=src, value=w, sparse_sizes=(2, 2))] if as_matrix else [torch.stack([src, dst]), w]
    )
    conv(cell.tensor([[3], [5]]), *graph).sum().backward()
    return w.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, as_matrix=True), [3, 3], cell)


def test_workaround(cell):
    assert_close(gradient(cell, as_matrix=False), [3, 3], cell)

"""Backward fails on an index "modified by an inplace operation" if the graph is one of torch's sparse COO matrices.

`to_edge_index` marks the matrix as coalesced in place, which spoils the indices that an earlier step saved. `GCNConv`
calls it, as does the generic `propagate`. PyG 2.5.2 falls back on that one, so there a single layer is enough.
"""

import torch
from torch_geometric import nn, utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#9613"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"modified by an inplace operation: \[torch\.(cuda\.)?(LongTensor|sparse\.)",
            on={"torch-geometric": ">=2.5"},
        ),
        Raises(
            "RuntimeError",
            r"modified by an inplace operation: \[torch\.(cuda\.)?(LongTensor|sparse\.)",
            on={"torch-geometric": "==2.5.2"},
            label="one layer",
        ),
    ],
    workaround="Call `to_edge_index` once, before the first layer, and pass `edge_index`.",
    apis=["torch_geometric.utils.to_edge_index", "torch_geometric.nn.MessagePassing"],
    affects=[
        "torch_geometric.utils.to_edge_index",
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.APPNP",
        "torch_geometric.nn.GATConv",
        "torch_geometric.nn.GATv2Conv",
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.SAGEConv",
    ],
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.2 2.5.3 2.6.0 2.6.1"},
    clean={"torch-geometric": "2.3.1 2.4.0"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def one_edge(cell):
    """From node 0 to node 1. A matrix has a row for each destination."""
    return torch.sparse_coo_tensor(cell.ids([[1], [0]]), cell.tensor([1]), (2, 2)).coalesce()


def check(cell, graph, then=lambda graph: None):
    x = cell.tensor([[1], [2]], requires_grad=True)
    out = on_pyg.with_unit_weights(nn.GATConv(1, 1, add_self_loops=False), cell)(x, graph)
    then(graph)
    out.sum().backward()
    assert_close(x.grad, [[1], [0]], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, one_edge(cell), then=utils.to_edge_index)


@BUG.xfail("one layer")
def test_one_layer(cell):
    check(cell, one_edge(cell))


def test_workaround(cell):
    check(cell, utils.to_edge_index(one_edge(cell))[0].flip(0))

"""On a `SparseTensor` without edges, a layer that reads `x_i` gives its input a gradient of whatever was in memory.

PyG reads `x_i` with torch-scatter's `gather_csr`, whose backward leaves its result unwritten when there are no rows.
"""

import torch
from torch_geometric.nn import EdgeConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.3"}, varies=True)],
    workaround="Pass `edge_index` for a graph without edges.",
    apis=["torch_geometric.nn.EdgeConv"],
    affects=[
        "torch_geometric.nn.EdgeConv",
        "torch_geometric.nn.AGNNConv",
        "torch_geometric.nn.DNAConv",
        "torch_geometric.nn.FAConv",
        "torch_geometric.nn.FeaStConv",
        "torch_geometric.nn.FiLMConv",
        "torch_geometric.nn.GATConv",
        "torch_geometric.nn.GATv2Conv",
        "torch_geometric.nn.GatedGraphConv",
        "torch_geometric.nn.MeshCNNConv",
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.MessagePassing.edge_updater",
        "torch_geometric.nn.MessagePassing.explain_message",
        "torch_geometric.nn.PPFConv",
        "torch_geometric.nn.PointGNNConv",
        "torch_geometric.nn.PointNetConv",
        "torch_geometric.nn.PointTransformerConv",
        "torch_geometric.nn.ResGatedGraphConv",
        "torch_geometric.nn.SuperGATConv",
        "torch_geometric.nn.TransformerConv",
    ],
    confirmed={"torch-geometric": "2.0.2"},
    clean={"torch-geometric": "2.3.1 2.4.0 2.6.1 2.7.0"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def is_gradient_zero(adjacency, cell):
    """Memory that was freed just before is not zeros, so one of many tries is bound to show it."""
    conv, found = EdgeConv(torch.nn.Linear(16, 1).to(cell.device), aggr="add"), []
    for _ in range(50):
        x = cell.tensor([[1] * 8] * 8, requires_grad=True)
        out = conv(x, adjacency).sum()
        [torch.full_like(x, 7) for _ in range(20)]
        out.backward()
        found.append(bool((x.grad == 0).all()))
    return all(found)


@BUG.xfail
def test_reported(cell):
    assert_equal(is_gradient_zero(SparseTensor(row=cell.ids([]), col=cell.ids([]), sparse_sizes=(8, 8)), cell), True)


def test_workaround(cell):
    assert_equal(is_gradient_zero(cell.ids([[], []]), cell), True)

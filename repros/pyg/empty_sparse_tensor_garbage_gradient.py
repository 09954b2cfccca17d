"""On a `SparseTensor` without edges, a layer that reads `x_i` gives its input a gradient of whatever was in memory.

PyG reads `x_i` with torch-scatter's `gather_csr`, whose backward leaves its result unwritten when there are no rows.
PyG 2.3 stopped calling it. The fault itself is still in torch-scatter.
"""

import torch
from torch_geometric.nn import EdgeConv
from torch_scatter import gather_csr
from torch_sparse import SparseTensor

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0,<2.3"}, varies=True),
        WrongValue(on={"torch-scatter": ">=2.0.9"}, varies=True, label="gather_csr"),
    ],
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
    confirmed={"torch-geometric": "2.0.2", "torch-scatter": "2.0.9 2.1.2"},
    clean={"torch-geometric": "2.3.1 2.4.0 2.6.1 2.7.0"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing",
            data="a `SparseTensor` has no edges, and the layer reads `x_i`",
            beside=["torch_sparse.SparseTensor", "torch_geometric.transforms.ToSparseTensor"],
        )
    ],
)


def is_gradient_zero(layer, cell):
    """Memory that was freed just before is not zeros, so one of many tries is bound to show it."""
    graph, found = Graph(8, [], x=[[1] * 8] * 8), []
    for data in on_pyg.batches(graph, cell) if cell.sampled else [on_pyg.whole(graph, cell)]:
        for _ in range(50):
            x = data.x.clone().requires_grad_()
            out = layer(x, data.edge_index).sum()
            [torch.full_like(x, 7) for _ in range(20)]
            out.backward()
            found.append(bool((x.grad == 0).all()))
    return all(found)


def matrix(x, edge_index):
    return SparseTensor(row=edge_index[1], col=edge_index[0], sparse_sizes=(len(x), len(x)))


@BUG.xfail
def test_reported(cell):
    conv = cell.place(EdgeConv(torch.nn.Linear(16, 1), aggr="add"))
    assert_equal(is_gradient_zero(lambda x, edges: conv(x, matrix(x, edges)), cell), True)


@BUG.xfail("gather_csr")
def test_gather_csr(cell):
    assert_equal(is_gradient_zero(lambda x, edges: gather_csr(x, matrix(x, edges).storage.rowptr()), cell), True)


def test_workaround(cell):
    assert_equal(is_gradient_zero(cell.place(EdgeConv(torch.nn.Linear(16, 1), aggr="add")), cell), True)

"""Before torch 2.3, learned edge weights in a CSR matrix break backward, or get no gradient in `GCNConv`.

torch cannot differentiate through reading a CSR matrix's values, nor, before 2.1, through making one from them.
"""

import torch
from torch_geometric.nn import GCNConv, LEConv

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pytorch/pytorch#98929",
    related=["pyg-team/pytorch_geometric#7924"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.3", "torch": "<2.1"}),
        Raises("RuntimeError", r"isDifferentiableType", on={"torch-geometric": "==2.3.*", "torch": "<2.0"}),
        Raises("RuntimeError", r"expected sparse coordinate", on={"torch-geometric": ">=2.3", "torch": ">=2.1,<2.3"}),
        Raises(
            "RuntimeError",
            r"isDifferentiableType",
            on={"torch-geometric": ">=2.3", "torch": "<2.1"},
            label="raises",
            through=["sparse", "_lift"],
        ),
        Raises(
            "RuntimeError",
            r"expected sparse coordinate tensor layout",
            on={"torch-geometric": ">=2.3", "torch": "<2.3"},
            label="raises",
        ),
        Raises(
            "NotImplementedError",
            r"'aten::indices' with arguments from the 'SparseCsr",
            on={"torch-geometric": ">=2.3", "torch": "<2.0"},
            label="raises",
        ),
        WrongValue(on={"torch-geometric": ">=2.3", "torch": "<1.12"}, label="product"),
        Raises(
            "NotImplementedError",
            r"'aten::as_strided' with arguments from the 'SparseCsr",
            on={"torch-geometric": ">=2.3", "torch": "<1.11"},
            label="product",
        ),
        Raises(
            "RuntimeError",
            r"derivative for aten::to_sparse_csr is not implemented",
            on={"torch-geometric": ">=2.3", "torch": ">=1.12,<2.0"},
            label="product",
        ),
    ],
    workaround="Pass `edge_index` and the weights apart.",
    apis=["torch_geometric.nn.GCNConv", "torch_geometric.utils.to_torch_csr_tensor"],
    affects=[
        "torch_geometric.nn.GCNConv",
        "torch_geometric.utils.to_torch_csr_tensor",
        "torch_geometric.nn.GATConv",
        "torch_geometric.nn.GraphConv",
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.SAGEConv",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.transforms.FeaturePropagation",
        "torch_geometric.utils.spmm",
    ],
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.3 2.6.1 2.8.1", "torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1"},
    clean={"torch": "2.3.1 2.4.1 2.7.1 2.15.0"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def gradient(conv, cell, as_matrix=True):
    """Of node 1's output, by the weight of its edge from node 0."""
    w, edges = cell.tensor([3], requires_grad=True), cell.ids([[0], [1]])
    graph = [torch.sparse_coo_tensor(edges.flip(0), w, (2, 2)).coalesce().to_sparse_csr()] if as_matrix else [edges, w]
    on_pyg.with_unit_weights(conv, cell)(cell.tensor([[16], [0]]), *graph)[1].sum().backward()
    return torch.zeros(1) if w.grad is None else w.grad


@BUG.xfail
def test_reported(cell):
    """The output is 16 w / sqrt(1 + w)."""
    assert_close(gradient(GCNConv(1, 1), cell), [5], cell)


@BUG.xfail("raises")
def test_layer_without_a_fused_path(cell):
    assert_close(gradient(LEConv(1, 1), cell), [16], cell)


@BUG.xfail("product")
def test_plain_product(cell):
    assert_close(gradient(GCNConv(1, 1, normalize=False), cell), [16], cell)


def test_workaround(cell):
    assert_close(gradient(GCNConv(1, 1), cell, as_matrix=False), [5], cell)

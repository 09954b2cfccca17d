"""Before torch 2.3, learned edge weights in a CSR matrix break backward, or get no gradient in `GCNConv`.

torch cannot differentiate through reading a CSR matrix's values, nor, before 2.1, through making one from them.
"""

import torch
from torch_geometric.nn import GCNConv, LEConv

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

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
            "NotImplementedError",
            r"'aten::empty_strided' with arguments from the 'SparseCsr",
            on={"torch-geometric": ">=2.3", "torch": "<1.11"},
            cells=["amp"],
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
    severity="medium",
    triggers=[
        Trigger(
            ["torch_geometric.nn.MessagePassing", "torch_geometric.utils.spmm"],
            data="learned edge weights are the values of a CSR matrix",
            beside=[
                "torch.sparse_csr_tensor",
                "torch.Tensor.to_sparse_csr",
                "torch_geometric.utils.to_torch_csr_tensor",
            ],
        )
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[16], [0]], w=[3])


def gradient(conv, graph, cell, as_matrix=True):
    """Of the sum of the outputs, by the weight of each edge."""
    conv, w = on_pyg.with_unit_weights(conv, cell), cell.tensor(graph.w, requires_grad=True)

    def layer(data):
        if not as_matrix:
            return conv(data.x, data.edge_index, data.w)
        matrix = torch.sparse_coo_tensor(data.edge_index.flip(0), data.w, (len(data.x),) * 2)
        return conv(data.x, matrix.coalesce().to_sparse_csr())

    on_pyg.per_node(layer, graph, cell, w=w).sum().backward()
    return torch.zeros(len(w)) if w.grad is None else w.grad


def differences(graph):
    """What `LEConv` multiplies each weight by."""
    return [sum(graph.x[u]) - sum(graph.x[v]) for u, v in graph.edges]


@BUG.xfail
def test_reported(cell):
    """Node 1's output is 16 w / sqrt(1 + w)."""
    assert_close(gradient(GCNConv(1, 1), REPORTED, cell), [5], cell)


@BUG.xfail("raises")
def test_layer_without_a_fused_path(cell):
    assert_close(gradient(LEConv(1, 1), REPORTED, cell), [16], cell)


@BUG.xfail("product")
def test_plain_product(cell):
    assert_close(gradient(GCNConv(1, 1, normalize=False), REPORTED, cell), [16], cell)


@BUG.xfail("raises")
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(gradient(LEConv(2, 2), graph, cell), differences(graph), cell)


def test_workaround(cell):
    assert_close(gradient(GCNConv(1, 1), REPORTED, cell, as_matrix=False), [5], cell)

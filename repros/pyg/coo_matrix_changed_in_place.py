"""Backward fails on an index "modified by an inplace operation" if the graph is one of torch's sparse COO matrices.

`to_edge_index` marks the matrix as coalesced in place, which spoils the indices that an earlier step saved. `GCNConv`
calls it, as does the generic `propagate`. PyG 2.5.2 falls back on that one, so there a single layer is enough.
"""

import torch
from torch_geometric import nn, utils

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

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
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.utils.to_edge_index", "torch_geometric.nn.MessagePassing"],
            data="one of torch's COO matrices is the graph of several layers",
            beside=[
                "torch.sparse_coo_tensor",
                "torch.Tensor.to_sparse",
                "torch_geometric.utils.to_torch_coo_tensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
        ),
        Trigger(
            "torch_geometric.nn.MessagePassing",
            data="the graph is one of torch's COO matrices",
            beside=[
                "torch.sparse_coo_tensor",
                "torch.Tensor.to_sparse",
                "torch_geometric.utils.to_torch_coo_tensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
            label="one layer",
        ),
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[1], [2]])


def check(graph, cell, convert=lambda matrix: matrix, then=lambda matrix: None):
    """With no attention weights the layer takes the mean of the neighbours. A matrix has a row for each destination."""
    data, graph = on_pyg.loaded(graph, cell)
    matrix = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), (graph.num_nodes,) * 2)
    adjacency, x = convert(matrix.coalesce()), data.x[:, :1].clone().requires_grad_()
    out = on_pyg.with_unit_weights(nn.GATConv(1, 1, add_self_loops=False), cell)(x, adjacency)
    then(adjacency)
    out.sum().backward()
    right = [[sum(1 / graph.in_degrees[v] for u, v in graph.edges if u == node)] for node in graph.nodes]
    assert_close(x.grad, right, cell, "the gradient")


def has_distinct_edges(graph):
    return 0 < len(graph.edges) == len(set(graph.edges))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, then=utils.to_edge_index)


@BUG.xfail("one layer")
def test_one_layer(cell):
    check(REPORTED, cell)


@BUG.xfail
@given_graphs(where=has_distinct_edges)
def test_any_graph(cell, graph):
    check(graph, cell, then=utils.to_edge_index)


@given_graphs(REPORTED, where=has_distinct_edges)
def test_workaround(cell, graph):
    check(graph, cell, convert=lambda matrix: utils.to_edge_index(matrix)[0].flip(0))

"""Second derivatives through torch-sparse's product are silently wrong, as are those of an `EdgeIndex` that uses it.

Its backward calls the kernel outside autograd.
"""

import torch
from torch_geometric import nn, typing

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-sparse": ""},
    symptoms=[WrongValue(on={"torch-sparse": ""})],
    workaround="Pass a plain `edge_index`.",
    apis=["torch_geometric.typing.SparseTensor"],
    affects=[
        "torch_geometric.typing.SparseTensor",
        "torch_geometric.EdgeIndex.matmul",
        "torch_geometric.transforms.FeaturePropagation",
    ],
    confirmed={"torch-sparse": "0.6.12 0.6.18"},
    severity="medium",
    triggers=[
        Trigger(
            [
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
                "torch_geometric.EdgeIndex.matmul",
            ],
            data="a second derivative passes through a product with the matrix",
            beside=["torch.autograd.grad"],
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1], [2]])


def by_matrix(x, edge_index):
    return typing.SparseTensor(row=edge_index[1], col=edge_index[0], sparse_sizes=(len(x), len(x))).matmul(x)


def by_edge_index(x, edge_index):
    return nn.GINConv(torch.nn.Identity(), eps=-1.0).to(x)(x, edge_index)


def check(summed, graph, cell):
    """Of the squares of all neighbour sums and of all features, the derivative of the sum of the gradient."""
    data, graph = on_pyg.loaded(graph, cell)
    x = data.x[:, :1].clone().requires_grad_()
    loss = summed(x, data.edge_index).pow(2).sum() + x.pow(2).sum()
    (gradient,) = torch.autograd.grad(loss, x, create_graph=True)
    right = [[2 + 2 * sum(graph.in_degrees[v] for u, v in graph.edges if u == node)] for node in graph.nodes]
    assert_close(torch.autograd.grad(gradient.sum(), x)[0], right, cell)


@BUG.xfail
def test_reported(cell):
    check(by_matrix, REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(by_matrix, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(by_edge_index, graph, cell)

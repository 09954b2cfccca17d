"""`DenseChebConv` fails unless it is given `lambda_max`, which is optional.

It finds the eigenvalue with `torch.eig`, which torch 1.13 removed.
"""

import dgl
import numpy as np
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"is now removed.*torch\.linalg\.eig", on={"dgl": "", "torch": ">=1.13"})],
    severity="low",
    workaround="Pass lambda_max, from torch.linalg.eigvals of the normalised Laplacian.",
    apis=["dgl.nn.DenseChebConv"],
    affects=["dgl.nn.DenseChebConv", "dgl.nn.pytorch.DenseChebConv"],
    triggers=[Trigger("dgl.nn.DenseChebConv", "not given(call.lambda_max)")],
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0", "torch": "2.0.1 2.3.1"},
    clean={"torch": "1.10.2"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1], [4]])


def check(graph, cell, apply):
    """Each edge is taken in both directions. With unit weights, the terms of order 0 and 1 add up to 2 L x / lambda."""
    g, graph = on_dgl.loaded(graph, cell)
    adj, eye = np.zeros((graph.num_nodes,) * 2), np.eye(graph.num_nodes)
    for u, v in on_dgl.edge_list(g):
        adj[u, v] = adj[v, u] = 1
    norm = adj.sum(1).clip(1) ** -0.5
    laplacian = eye - norm[:, None] * adj * norm
    largest = float(np.linalg.eigvalsh(laplacian)[-1])
    out = apply(cell.tensor(adj), g.ndata["x"][:, :1], largest)
    assert_close(out, 2 * laplacian @ np.array(graph.x)[:, :1] / largest, cell, scale=8)


def by_default(adj, x, largest):
    conv = dgl.nn.pytorch.DenseChebConv(1, 1, k=2, bias=False).to(x)
    torch.nn.init.ones_(conv.W)
    return conv(adj, x)


def told(adj, x, largest):
    conv = dgl.nn.pytorch.DenseChebConv(1, 1, k=2, bias=False).to(x)
    torch.nn.init.ones_(conv.W)
    return conv(adj, x, lambda_max=largest)


def joins_two_nodes(graph):
    return any(u != v for u, v in graph.edges)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, by_default)


@BUG.xfail
@given_graphs(where=joins_two_nodes)
def test_any_graph(cell, graph):
    check(graph, cell, by_default)


@given_graphs(REPORTED, where=joins_two_nodes)
def test_workaround(cell, graph):
    check(graph, cell, told)

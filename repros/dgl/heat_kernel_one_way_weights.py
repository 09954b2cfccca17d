"""Where every edge has a reverse, `HeatKernel` takes the weights of one direction for both.

It tells a symmetric matrix by the edges alone, and then reads the upper triangle only. Weights that are divided by the
degree, as for a random walk, are not symmetric.
"""

import dgl
import numpy as np
import torch
from scipy.linalg import expm

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    severity="medium",
    workaround="Take torch.matrix_exp of the dense matrix, in float64.",
    apis=["dgl.transforms.HeatKernel"],
    affects=["dgl.transforms.HeatKernel", "dgl.transforms.GDC", "dgl.transforms.PPR"],
    triggers=[Trigger("dgl.transforms.HeatKernel", data="every edge has a reverse, and their weights differ")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], w=[4, 0.25])


def random_walk(graph):
    """Every edge in both directions, weighed by the degree of its source."""
    edges = sorted({*graph.edges, *((v, u) for u, v in graph.edges)})
    sources = [u for u, _ in edges]
    return Graph(graph.num_nodes, edges, w=[1 / sources.count(u) for u in sources])


def is_asymmetric(graph):
    weights = dict(zip(graph.edges, graph.w))
    return any(weights[u, v] != weights[v, u] for u, v in weights)


def check(graph, cell, kernel):
    g, graph = on_dgl.loaded(graph, cell)
    matrix = -np.eye(graph.num_nodes)
    matrix[graph.dst, graph.src] += graph.w
    assert_close(kernel(g).flatten(), expm(matrix).flatten(), cell)


def transformed(g):
    return dgl.transforms.HeatKernel(1, "w", eps=-1)(g).edata["w"]


def exponential(g):
    (u, v), matrix = g.edges(), -torch.eye(g.num_nodes(), device=g.device, dtype=torch.float64)
    matrix[v, u] += g.edata["w"].double()
    return torch.matrix_exp(matrix)


@BUG.xfail
@meets("diffusion_float32_matrix")
def test_reported(cell):
    check(REPORTED, cell, transformed)


@BUG.xfail(when=lambda graph: is_asymmetric(random_walk(graph)))
@meets("diffusion_float32_matrix")
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(random_walk(graph), cell, transformed)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(random_walk(graph), cell, exponential)

"""`lap_pe` skips eigenvectors where an eigenvalue is repeated, as in a ring or a batch, or it fails.

It runs ARPACK's solver for general matrices, from one random vector and to a tolerance of 0.01. That finds one vector
for each distinct eigenvalue, and mostly stops before rounding has brought up the others.
"""

import dgl
import numpy as np
import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#5855"],
    symptoms=[WrongValue(on={"dgl": ">=2.0"}), Raises("ArpackError", r"ARPACK error", on={"dgl": ">=2.0"})],
    severity="medium",
    workaround="Use torch.linalg.eigh on the dense Laplacian.",
    apis=["dgl.lap_pe"],
    affects=["dgl.lap_pe", "dgl.transforms.LapPE"],
    triggers=[
        Trigger(["dgl.lap_pe", "dgl.transforms.LapPE"], data="an eigenvalue is repeated, as in a ring or a batch")
    ],
    only={
        "cpu": "One device: SciPy computes it on a CPU.",
        "fp32": "No floats: it reads the structure alone, and always gives float32.",
    },
    confirmed={"dgl": "2.3.0"},
    clean={"dgl": "1.1.3"},
)

RING = Graph(20, [(node, (node + 1) % 20) for node in range(20)])  # A sine and a cosine share each eigenvalue.


def undirected(graph):
    return Graph(graph.num_nodes, sorted({*graph.edges, *((v, u) for u, v in graph.edges)}))


def spectrum(graph):
    laplacian = np.eye(graph.num_nodes)
    for u, v in graph.edges:
        laplacian[u, v] -= (graph.in_degrees[u] * graph.in_degrees[v]) ** -0.5
    return np.linalg.eigvalsh(laplacian)


def check(graph, cell, eigenvalues):
    g, graph = on_dgl.loaded(undirected(graph), cell)
    for _ in range(3):  # It starts from a random vector.
        assert_close(eigenvalues(g), spectrum(graph)[1:3], cell, "the eigenvalues")


def dense(g):
    norm = g.in_degrees().clamp(min=1) ** -0.5
    return torch.linalg.eigh(torch.eye(g.num_nodes()) - norm[:, None] * g.adj_external().to_dense() * norm)[0][1:3]


@BUG.xfail
def test_reported(cell):
    check(RING, cell, lambda g: dgl.lap_pe(g, 2, return_eigval=True)[1])


@BUG.xfail(when=lambda graph: np.diff(spectrum(undirected(graph))).min() < 1e-9)
@given_graphs(RING, where=lambda graph: graph.num_nodes > 2)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: dgl.lap_pe(g, 2, return_eigval=True)[1])


@given_graphs(RING, where=lambda graph: graph.num_nodes > 2)
def test_workaround(cell, graph):
    check(graph, cell, dense)

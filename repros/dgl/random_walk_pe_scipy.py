"""`random_walk_pe` fails with SciPy 1.11 or later.

A sparse matrix divided by a dense one is now sparse, and `np.array` wraps that in an array of no dimensions.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5943",
    symptoms=[Raises("ValueError", r"diag requires an array of", on={"dgl": ">=0.8.1,<1.1.2", "scipy": ">=1.11"})],
    workaround="Take the diagonals of the powers of the transition matrix in torch.",
    severity="low",
    apis=["dgl.random_walk_pe"],
    affects=["dgl.random_walk_pe", "dgl.transforms.RandomWalkPE"],
    triggers=[Trigger(["dgl.random_walk_pe", "dgl.transforms.RandomWalkPE"])],
    fix="dmlc/dgl#5945",
    only={"fp32": "Fixed dtype: it reads no features, and always gives float32."},
    confirmed={"dgl": "0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def returns(graph):
    """The chances of being back after one step and after two."""
    step = [[graph.edges.count((u, v)) / max(graph.out_degrees[u], 1) for v in graph.nodes] for u in graph.nodes]
    return [[step[u][u], sum(step[u][v] * step[v][u] for v in graph.nodes)] for u in graph.nodes]


@BUG.xfail
def test_reported(cell):
    g, _ = on_dgl.loaded(Graph(2, [(0, 1), (1, 0)]), cell)
    assert_close(dgl.random_walk_pe(g, 2), [[0, 1], [0, 1]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_close(dgl.random_walk_pe(g, 2), returns(graph), cell)


@given_graphs()
def test_workaround(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    u, v = g.edges()
    step = cell.tensor([[0] * g.num_nodes()] * g.num_nodes()).index_put((u, v), 1 / g.out_degrees(u), accumulate=True)
    assert_close(torch.stack([step.diagonal(), (step @ step).diagonal()], 1), returns(graph), cell)

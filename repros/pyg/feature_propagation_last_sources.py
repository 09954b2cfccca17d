"""`FeaturePropagation` fails on a directed graph whose last source comes after its last destination.

It normalises a sparse matrix without giving the number of nodes, so the degrees end at the last destination.
"""

import torch
from torch_geometric import transforms

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "IndexError", r"index \d+ is out of bounds for dimension 0", on={"torch-geometric": ">=2.4"}, cells=["cpu"]
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["feature_propagation"],
            on={"torch-geometric": ">=2.4"},
            cells=["cuda"],
        ),
    ],
    workaround="Give the last node a self loop, with a weight of 0 in `edge_weight`.",
    apis=["torch_geometric.transforms.FeaturePropagation"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.transforms.FeaturePropagation",
            data="the last node that has an edge has none that ends in it, as in a loader's batch",
        )
    ],
)

REPORTED = Graph(3, [(1, 0), (2, 1)], x=[[0], [4], [5]])


def filled(data, last_loop=False):
    """Zeros are the missing features."""
    data.edge_weight = torch.ones_like(data.w)
    if last_loop:
        data.edge_index = torch.cat([data.edge_index, data.edge_index.new_full((2, 1), len(data.x) - 1)], 1)
        data.edge_weight = torch.cat([data.edge_weight, data.w.new_zeros(1)])
    return transforms.FeaturePropagation(data.x == 0, 1)(data).x


def by_formula(data):
    nodes, edges, x = range(len(data.x)), data.edge_index.t().tolist(), data.x.cpu().double()
    a = torch.tensor([[edges.count([u, v]) for u in nodes] for v in nodes], dtype=torch.float64)
    factors = a.sum(1).rsqrt().nan_to_num(posinf=0)
    return torch.where(x == 0, factors[:, None] * a * factors @ x, x)


@BUG.xfail
def test_reported(cell):
    assert_close(on_pyg.per_node(filled, REPORTED, cell), on_pyg.per_node(by_formula, REPORTED, cell), cell)


@BUG.xfail(when=lambda graph: max(graph.src) > max(graph.dst))
@given_graphs(Graph(3, [(0, 1), (2, 1)]), where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(filled(data.clone()), by_formula(data), cell, scale=4)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    out = on_pyg.per_node(lambda data: filled(data, last_loop=True), graph, cell)
    assert_close(out, on_pyg.per_node(by_formula, graph, cell), cell, scale=4)

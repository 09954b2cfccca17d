"""`MulAggregation` gives a factor of 0 no gradient, and gives 0 for the empty products of a graph without edges.

torch-scatter divides the product by each factor, and returns early if there is none. PyG calls it in 2.1, on any
torch before 1.12, and for a tensor on CUDA.
"""

import itertools

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1,<2.2"}),
        WrongValue(on={"torch-geometric": ">=2.2", "torch": "<1.12", "torch-scatter": ""}),
        WrongValue(on={"torch-geometric": ">=2.2", "torch-scatter": ""}, cells=["cuda"]),
    ],
    workaround="Take each set's product with torch's `prod`.",
    apis=["torch_geometric.nn.MulAggregation"],
    affects=[
        "torch_geometric.nn.MulAggregation",
        "torch_geometric.nn.aggr.fused.FusedAggregation",
        "torch_geometric.utils.scatter",
    ],
    confirmed={"torch-geometric": "2.1.0.post1"},
    clean={"torch-geometric": "2.2.0 2.3.1 2.6.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.nn.MulAggregation", data="a factor is 0, or a graph has no edges"),
        Trigger("torch_geometric.utils.scatter", "reduce == 'mul'", data="a factor is 0, or a graph has no edges"),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[0], [3]])
EDGELESS = Graph(2, [], x=[[2], [3]])


def set_by_set(x, index, dim_size):
    return torch.stack([x[index == node].prod(0) for node in range(dim_size)])


def check_gradient(multiply, graph, cell):
    data, graph = on_pyg.loaded(graph, cell)
    factors = data.x[data.edge_index[0], :1].requires_grad_()
    multiply(factors, data.edge_index[1], dim_size=graph.num_nodes).sum().backward()
    right = [[1] for _ in graph.edges]
    for (edge, v), (other, (u, end)) in itertools.product(enumerate(graph.dst), enumerate(graph.edges)):
        right[edge][0] *= graph.x[u][0] if end == v and other != edge else 1
    assert_close(factors.grad, right, cell, "the gradient")


def empty_products(multiply, cell):
    def layer(data):
        return multiply(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))

    return on_pyg.per_node(layer, EDGELESS, cell)


def fits_float16(graph):
    return 0 < max(graph.in_degrees) < 8


@BUG.xfail
def test_reported(cell):
    check_gradient(nn.MulAggregation(), REPORTED, cell)


@BUG.xfail
def test_without_factors(cell):
    assert_close(empty_products(nn.MulAggregation(), cell), [[1], [1]], cell)


@BUG.xfail(when=lambda graph: any(graph.x[u][0] == 0 for u in graph.src))
@given_graphs(REPORTED, where=fits_float16)
def test_any_graph(cell, graph):
    check_gradient(nn.MulAggregation(), graph, cell)


@given_graphs(REPORTED, where=fits_float16)
def test_workaround(cell, graph):
    check_gradient(set_by_set, graph, cell)
    assert_close(empty_products(set_by_set, cell), [[1], [1]], cell)

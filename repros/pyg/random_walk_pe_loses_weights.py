"""`AddRandomWalkPE` gives wrong probabilities, even above 1, if edges have weights or are parallel.

An edge gets 1 over its source's degree, without its own weight. From 2.5, parallel edges overwrite each other.
Parallel loops did so before 2.4 too.
"""

import torch
from torch_geometric import transforms, utils

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, NotRun, assert_close, given_graphs, meets, on_pyg, only

BUG = Bug(
    source="pyg-team/pytorch_geometric#10098",
    related=["pyg-team/pytorch_geometric#9915", "pyg-team/pytorch_geometric#10825"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.4"}),
        WrongValue(on={"torch-geometric": ">=2.5"}, label="parallel edges"),
        WrongValue(on={"torch-geometric": ">=2.1,<2.4 || >=2.5"}, label="parallel loops"),
    ],
    workaround="Take the diagonals of the powers of the dense transition matrix yourself.",
    apis=["torch_geometric.transforms.AddRandomWalkPE"],
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.transforms.AddRandomWalkPE", data="the graph has an `edge_weight`"),
        Trigger(
            "torch_geometric.transforms.AddRandomWalkPE", data="the graph has parallel edges", label="parallel edges"
        ),
        Trigger(
            "torch_geometric.transforms.AddRandomWalkPE", data="a node has several self loops", label="parallel loops"
        ),
    ],
)

REPORTED = Graph(2, [(0, 1), (1, 0)], w=[2, 2])


def returns(graph, cell, weighted):
    data, graph = on_pyg.loaded(graph, cell)
    data.edge_weight = data.w if weighted else None
    try:
        return transforms.AddRandomWalkPE(2)(data).random_walk_pe, graph
    except ImportError as error:  # Before 2.4 it needs torch-sparse.
        raise NotRun(str(error)) from error


def right(graph):
    """For each node, the chances of being back after one step and after two."""
    out = [sum(w for u, w in zip(graph.src, graph.w) if u == node) for node in graph.nodes]
    steps = [(u, v, w / out[u]) for (u, v), w in zip(graph.edges, graph.w)]
    two_steps = [(u, end, p * q) for u, v, p in steps for via, end, q in steps if via == v]
    return [[sum(p for u, v, p in walks if u == v == node) for walks in (steps, two_steps)] for node in graph.nodes]


def with_positive_weights(graph):
    return Graph(graph.num_nodes, graph.edges, w=[abs(w) or 1 for w in graph.w])


@BUG.xfail
@meets("random_walk_pe_assumes_float32")
def test_reported(cell):
    """Between two nodes, a walk is always back after two steps."""
    assert_close(returns(REPORTED, cell, True)[0], [[0, 1], [0, 1]], cell)


@BUG.xfail("parallel edges")
@only(fp32="No floats: without weights, only ids go in.")
def test_parallel_edges(cell):
    assert_close(returns(Graph(2, [(0, 1), (0, 1), (1, 0)]), cell, False)[0], [[0, 1], [0, 1]], cell)


@BUG.xfail("parallel loops")
@only(
    fp32="No floats: without weights, only ids go in.",
    full="Whole graph: it is one node, which no loader can renumber.",
)
def test_parallel_loops(cell):
    assert_close(returns(Graph(1, [(0, 0), (0, 0)]), cell, False)[0], [[1, 1]], cell)


@BUG.xfail(when=lambda graph: any(w > 1 and (v, u) in graph.edges for (u, v), w in zip(graph.edges, graph.w)))
@meets("random_walk_pe_assumes_float32")
@given_graphs(REPORTED, where=lambda graph: 0 < len(graph.edges) == len(set(graph.edges)))
def test_any_graph(cell, graph):
    found, graph = returns(with_positive_weights(graph), cell, True)
    assert_close(found, right(graph), cell)


@given_graphs(Graph(2, [(0, 1), (0, 1), (1, 0)], w=[2, 2, 3]), where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(with_positive_weights(graph), cell)
    matrix = utils.to_dense_adj(data.edge_index, cell.ids([0] * graph.num_nodes), data.w)[0]
    step = matrix / matrix.sum(1, keepdim=True).clamp(min=1)
    assert_close(torch.stack([step.diag(), (step @ step).diag().to(step)], 1), right(graph), cell)

"""Without the "symnorm" aggregator, `EGConv` gives no self loop to isolated nodes that come last.

It adds loops without saying how many nodes there are, so they stop at the largest id that has an edge.
"""

import torch
from torch_geometric.nn import EGConv
from torch_geometric.utils import add_remaining_self_loops

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Add the loops yourself, with `num_nodes`.",
    apis=["torch_geometric.nn.EGConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def sums(graph, cell, own_loops=False):
    conv = on_pyg.with_unit_weights(EGConv(2, 2, ["sum"], num_heads=1, num_bases=1), cell)
    torch.nn.init.zeros_(conv.comb_lin.weight)
    torch.nn.init.ones_(conv.comb_lin.bias)
    edges = on_pyg.edge_index(graph, cell.device)
    edges = add_remaining_self_loops(edges, num_nodes=graph.num_nodes)[0] if own_loops else edges
    return conv(cell.tensor(graph.x), edges)


def with_own_rows(graph):
    return torch.tensor(graph.reduced(sum)) + torch.tensor(graph.x)


def has_no_loops(graph):
    return all(u != v for u, v in graph.edges)


@BUG.xfail
def test_reported(cell):
    assert_close(sums(Graph(3, [(0, 1)], x=[[1, 2], [3, 4], [5, 6]]), cell), [[1, 2], [4, 6], [5, 6]], cell)


@BUG.xfail(when=lambda graph: graph.in_degrees[-1] == graph.out_degrees[-1] == 0)
@given_graphs(where=has_no_loops)
def test_any_graph(cell, graph):
    assert_close(sums(graph, cell), with_own_rows(graph), cell)


@given_graphs(where=has_no_loops)
def test_workaround(cell, graph):
    assert_close(sums(graph, cell, own_loops=True), with_own_rows(graph), cell)

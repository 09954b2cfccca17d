"""Without the "symnorm" aggregator, `EGConv` gives no self loop to isolated nodes that come last.

It adds loops without saying how many nodes there are, so they stop at the largest id that has an edge.
"""

import torch
from torch_geometric.nn import EGConv
from torch_geometric.utils import add_remaining_self_loops

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Add the loops yourself, with `num_nodes`.",
    apis=["torch_geometric.nn.EGConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.EGConv",
            "'symnorm' not in aggregators and add_self_loops != False",
            data="the last node of a graph or batch has no edges",
        )
    ],
)


def sums(data, cell, own_loops=False):
    conv = on_pyg.with_unit_weights(EGConv(2, 2, ["sum"], num_heads=1, num_bases=1), cell)
    torch.nn.init.zeros_(conv.comb_lin.weight)
    torch.nn.init.ones_(conv.comb_lin.bias)
    edges = add_remaining_self_loops(data.edge_index, num_nodes=len(data.x))[0] if own_loops else data.edge_index
    return conv(data.x, edges)


def with_own_rows(graph):
    return torch.tensor(graph.reduced(sum)) + torch.tensor(graph.x)


def has_no_loops(graph):
    return all(u != v for u, v in graph.edges)


@BUG.xfail
def test_reported(cell):
    graph = Graph(3, [(0, 1)], x=[[1, 2], [3, 4], [5, 6]])
    assert_close(on_pyg.per_node(lambda data: sums(data, cell), graph, cell), [[1, 2], [4, 6], [5, 6]], cell)


@BUG.xfail(when=lambda graph: graph.in_degrees[-1] == graph.out_degrees[-1] == 0)
@given_graphs(where=has_no_loops)
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(sums(data, cell), with_own_rows(graph), cell)


@given_graphs(where=has_no_loops)
def test_workaround(cell, graph):
    """The call stays: its input has the loops already."""
    assert_close(
        on_pyg.per_node(lambda data: sums(data, cell, own_loops=True), graph, cell), with_own_rows(graph), cell
    )

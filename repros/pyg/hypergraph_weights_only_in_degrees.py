"""`HypergraphConv` divides by the weights of hyperedges, and never multiplies by them.

Its formula is D^-1 H W B^-1 H^T X. The weights go into the degrees D, and the factor W is left out.
"""

from statistics import mean

import torch
from torch_geometric.nn import HypergraphConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#6918",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Give whole weights by repeating each hyperedge, and pass no `hyperedge_weight`.",
    apis=["torch_geometric.nn.HypergraphConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    related=["pyg-team/pytorch_geometric#10600"],
    severity="high",
    triggers=[
        Trigger(
            "torch_geometric.nn.HypergraphConv", "call.hyperedge_weight is not None", data="the weights are not all 1"
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[2, 0], [6, 4]])


def check(layer, graph, cell):
    """Each destination is a hyperedge that holds its sources. A weight that all of them share should cancel out."""
    data, graph = on_pyg.loaded(graph, cell)
    hyperedges = Graph(graph.num_nodes, [(v, u) for u, v in graph.edges], x=graph.reduced(mean))
    assert_close(layer(data, cell), hyperedges.reduced(mean), cell, scale=4)


def weighted_by_two(data, cell):
    conv = on_pyg.with_unit_weights(HypergraphConv(2, 2), cell)
    return conv(data.x, data.edge_index, cell.tensor([2] * len(data.x)))


def repeated_twice(data, cell):
    conv = on_pyg.with_unit_weights(HypergraphConv(2, 2), cell)
    return conv(data.x, torch.cat([data.edge_index, data.edge_index + cell.ids([[0], [len(data.x)]])], 1))


@BUG.xfail
def test_reported(cell):
    check(weighted_by_two, REPORTED, cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(weighted_by_two, graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(repeated_twice, graph, cell)

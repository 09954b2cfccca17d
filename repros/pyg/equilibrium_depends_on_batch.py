"""What `EquilibriumAggregation` gives for one graph depends on how many others are in the batch.

The energy adds up the graphs' potentials and averages their regularisers, so each graph is regularised less in a larger
batch.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"}, cells=["fp32", "amp"])],
    workaround="Call it on one set at a time, or keep the number of sets fixed.",
    apis=["torch_geometric.nn.EquilibriumAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.nn.EquilibriumAggregation", data="the number of sets differs from one call to another")
    ],
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1], [1]])


def check(graph, cell, aggregate):
    """The potential is y, and every other weight zero. Two steps of size r = ln 2, with a momentum of 1/2 and the
    regulariser r * y^2, end at -2.5 r + 2 r^3."""
    aggr = cell.place(nn.EquilibriumAggregation(1, 1, [], grad_iter=2))
    for weight in aggr.parameters():
        weight.data.zero_()
    aggr.potential.res_trans[0].weight.data[0, 1] = 1
    data, graph = on_pyg.loaded(graph, cell)
    out = aggregate(aggr, data.x[data.edge_index[0], :1], data.edge_index[1])
    assert_close(out[:, 0], [-1.0668186] * graph.num_nodes, cell)


def at_once(aggr, x, index):
    return aggr(x, index)


def one_by_one(aggr, x, index):
    return torch.cat([aggr(x[index == node], index[index == node] - node) for node in index.unique()])


@BUG.xfail
@meets("equilibrium_assumes_float32")
def test_reported(cell):
    check(REPORTED, cell, at_once)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@meets("equilibrium_assumes_float32")
@given_graphs(where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    check(graph, cell, at_once)


@meets("equilibrium_assumes_float32")
def test_workaround(cell):
    check(REPORTED, cell, one_by_one)

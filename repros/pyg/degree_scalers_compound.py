"""Given several scalers, `DegreeScalerAggregation` and `PNAConv` apply each to the result of the one before.

The loop over the scalers overwrites the aggregate that all of them should start from.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5515",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1,<2.2"})],
    workaround="Use one aggregation for each scaler, and concatenate their outputs.",
    apis=["torch_geometric.nn.DegreeScalerAggregation"],
    fix="pyg-team/pytorch_geometric#5515, in 2.2.0",
    confirmed={"torch-geometric": "2.1.0.post1"},
    clean={"torch-geometric": "2.2.0 2.3.1 2.6.1"},
    severity="high",
    affects=["torch_geometric.nn.DegreeScalerAggregation", "torch_geometric.nn.PNAConv"],
    triggers=[
        Trigger(
            "torch_geometric.nn.DegreeScalerAggregation",
            "len(scaler) > 1",
            data='a scaler other than "identity" comes before another',
        ),
        Trigger(
            "torch_geometric.nn.PNAConv", "len(scalers) > 1", data='a scaler other than "identity" comes before another'
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1], [3]])
DEGREES = torch.tensor([0, 1])  # The usual degree is 1.


def scaled(aggr, graph, cell):
    def layer(data):
        return cell.place(aggr)(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))

    return on_pyg.per_node(layer, graph, cell)


def by_formula(graph):
    return [[degree * each for each in sums] + sums for degree, sums in zip(graph.in_degrees, graph.reduced(sum))]


@BUG.xfail
def test_reported(cell):
    aggr = nn.DegreeScalerAggregation(["sum"], ["linear", "identity"], DEGREES)
    assert_close(scaled(aggr, REPORTED, cell)[:1], [[8, 4]], cell)


@BUG.xfail(when=lambda graph: any(degree > 1 and any(sums) for degree, sums in zip(graph.in_degrees, graph.reduced())))
@given_graphs()
def test_any_graph(cell, graph):
    aggr = nn.DegreeScalerAggregation(["sum"], ["linear", "identity"], DEGREES)
    assert_close(scaled(aggr, graph, cell), by_formula(graph), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    linear = scaled(nn.DegreeScalerAggregation(["sum"], ["linear"], DEGREES), graph, cell)
    identity = scaled(nn.DegreeScalerAggregation(["sum"], ["identity"], DEGREES), graph, cell)
    assert_close(torch.cat([linear, identity], 1), by_formula(graph), cell)

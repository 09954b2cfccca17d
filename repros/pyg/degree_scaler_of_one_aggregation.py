"""`DegreeScalerAggregation` refuses a list of scalers for a single aggregation.

Whether to wrap `scaler` in a list is decided by the type of `aggr`.
"""

from statistics import mean

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("ValueError", r"Unknown scaler", on={"torch-geometric": ">=2.1"})],
    workaround="Give both as lists.",
    apis=["torch_geometric.nn.DegreeScalerAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.DegreeScalerAggregation",
            "aggr in ('sum', 'add', 'mean', 'min', 'max', 'std', 'var')",
            data="`scaler` is a list",
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1], [3]])
SCALERS, DEGREES = ["identity", "linear"], torch.tensor([0, 1])


def check(aggr, graph, cell):
    """The mean degree in training was 1, so the linear scaler turns a mean into a sum."""

    def layer(data):
        return cell.place(aggr)(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))

    right = [means + sums for means, sums in zip(graph.reduced(mean), graph.reduced(sum))]
    assert_close(on_pyg.per_node(layer, graph, cell), right, cell)


@BUG.xfail
def test_reported(cell):
    check(nn.DegreeScalerAggregation("mean", SCALERS, DEGREES), REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(nn.DegreeScalerAggregation("mean", SCALERS, DEGREES), graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(nn.DegreeScalerAggregation(["mean"], SCALERS, DEGREES), graph, cell)

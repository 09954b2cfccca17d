"""The variance and standard deviation of values that lie close together are wrong, and a variance may be negative.

It is computed as the mean of the squares less the square of the mean, which are rounded before they cancel. A variance
of 1 is lost among values near 10,000 in float32, and near 100 in half precision. `HeteroBatchNorm` takes its variance
in this way too.
"""

from statistics import pvariance

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Subtract each set's mean first.",
    apis=["torch_geometric.nn.VarAggregation"],
    affects=[
        "torch_geometric.nn.VarAggregation",
        "torch_geometric.nn.EGConv",
        "torch_geometric.nn.HeteroBatchNorm",
        "torch_geometric.nn.StdAggregation",
        "torch_geometric.nn.aggr.fused.FusedAggregation",
    ],
    pitfall=True,
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.VarAggregation",
                "torch_geometric.nn.StdAggregation",
                "torch_geometric.nn.HeteroBatchNorm",
            ],
            data="the values of a set lie close together, and far from 0",
        ),
        Trigger(
            ["torch_geometric.nn.EGConv", "torch_geometric.nn.PNAConv"],
            "'var' in aggregators or 'std' in aggregators",
            data="the values of a set lie close together, and far from 0",
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[0], [2]])


def check(graph, cell, centre=False):
    def variances(data):
        x, index = data.x[data.edge_index[0]] + (10000 if cell.dtype == torch.float32 else 100), data.edge_index[1]
        means = nn.MeanAggregation()(x, index, dim_size=len(data.x))
        return nn.VarAggregation()(x - means[index] if centre else x, index, dim_size=len(data.x))

    assert_close(on_pyg.per_node(variances, graph, cell), graph.reduced(pvariance), cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, centre=True)

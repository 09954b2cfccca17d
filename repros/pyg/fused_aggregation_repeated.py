"""If `MultiAggregation` is given a mean twice, the first is a sum.

The fused reductions are finished by looking each one up by its name, which finds only the last. A repeated variance or
standard deviation is left as a sum of squares in the same way.
"""

from statistics import mean

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2"})],
    workaround="Name each aggregation once, and repeat its columns.",
    apis=["torch_geometric.nn.MultiAggregation"],
    affects=["torch_geometric.nn.MultiAggregation", "torch_geometric.nn.aggr.fused.FusedAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            ["torch_geometric.nn.MultiAggregation", "torch_geometric.nn.aggr.fused.FusedAggregation"],
            data='its list has "mean", "var" or "std" twice',
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1], [3]])


def aggregated(names, graph, cell):
    def layer(data):
        return nn.MultiAggregation(names)(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))

    return on_pyg.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(aggregated(["mean", "mean"], REPORTED, cell)[:1], [[2, 2]], cell)


@BUG.xfail(when=lambda graph: graph.reduced(sum) != graph.reduced(mean))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(aggregated(["mean", "mean"], graph, cell), [row * 2 for row in graph.reduced(mean)], cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(aggregated(["mean"], graph, cell).repeat(1, 2), [row * 2 for row in graph.reduced(mean)], cell)

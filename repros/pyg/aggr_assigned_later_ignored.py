"""A layer that sets `self.aggr = "mean"` after `super().__init__()` silently goes on summing.

Since PyG 2.1 the constructor builds the aggregation, and the attribute only describes it.
"""

from statistics import mean

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#4779",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Pass it to the constructor: `super().__init__(aggr=aggr)`.",
    apis=["torch_geometric.nn.MessagePassing"],
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing",
            "defines('aggr')",
            data="it is set to another aggregation than the constructor was given",
            on_upgrade=True,
        )
    ],
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4"},
)


GRAPH = Graph(3, [(0, 2), (1, 2)])


class Neighbours(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)


def check(layer, graph, cell):
    got = on_pyg.per_node(lambda data: layer(data.x, data.edge_index), graph, cell)
    assert_close(got, graph.reduced(mean), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    class SetLater(Neighbours):
        def __init__(self):
            super().__init__()
            self.aggr = "mean"

    check(SetLater(), GRAPH, cell)


@given_graphs(GRAPH)
def test_workaround(cell, graph):
    check(Neighbours(aggr="mean"), graph, cell)

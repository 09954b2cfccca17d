"""`LayerNorm` gives another result for a graph alone than for the same graph with a `batch` vector.

Its formula adds `eps` to the variance. Without `batch` it is added to the standard deviation, which shows once features
are as small as its root, 0.003 by default. `HeteroBatchNorm`, whose `eps` is also said to be added, takes it for a
lower bound.
"""

from statistics import mean, pvariance

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, needs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"}), WrongValue(on={"torch-geometric": ">=2.3"}, label="hetero")],
    workaround="Always give LayerNorm a batch vector, and use one BatchNorm for each type.",
    apis=["torch_geometric.nn.LayerNorm"],
    affects=["torch_geometric.nn.LayerNorm", "torch_geometric.nn.HeteroBatchNorm"],
    related=["pyg-team/pytorch_geometric#2917"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.LayerNorm",
            "mode == 'graph' and not given(call.batch)",
            data="the features vary by little more than the root of `eps`",
        ),
        Trigger("torch_geometric.nn.HeteroBatchNorm", data="a type's variance is as small as `eps`", label="hetero"),
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[-1], [1]])  # The variance is 1, and the root of 1 + 3 is 2.


def entries(graph):
    return [value for row in graph.x for value in row]


def standardised(graph, by_column=False):
    pools = list(zip(*graph.x)) if by_column else [entries(graph)] * len(graph.x[0])
    moments = [(mean(pool), (pvariance(pool) + 3) ** 0.5) for pool in pools]
    return [[(value - centre) / spread for value, (centre, spread) in zip(row, moments)] for row in graph.x]


@BUG.xfail
def test_reported(cell):
    data, graph = on_pyg.loaded(REPORTED, cell)
    assert_close(nn.LayerNorm(1, eps=3).to(cell.device, cell.dtype)(data.x), standardised(graph), cell)


@BUG.xfail("hetero")
@needs("torch_geometric.nn.HeteroBatchNorm")
def test_hetero(cell):
    data, graph = on_pyg.loaded(REPORTED, cell)
    assert_close(cell.place(nn.HeteroBatchNorm(1, 1, eps=3))(data.x, cell.ids([0, 0])), standardised(graph), cell)


@BUG.xfail(when=lambda graph: pvariance(entries(graph)))
@given_graphs()
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(nn.LayerNorm(2, eps=3).to(cell.device, cell.dtype)(data.x), standardised(graph), cell)


@given_graphs(REPORTED, where=lambda graph: graph.num_nodes > 1)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    width, batch = data.x.size(1), torch.zeros(graph.num_nodes, dtype=torch.int64, device=cell.device)
    assert_close(nn.LayerNorm(width, eps=3).to(cell.device, cell.dtype)(data.x, batch), standardised(graph), cell)
    assert_close(cell.place(nn.BatchNorm(width, eps=3))(data.x), standardised(graph, by_column=True), cell)

"""`RGATConv(mod="f-additive")` drops a neighbour altogether once its attention weight underflows.

It should add 1 to every weight, so that each neighbour counts. It adds 1 only to those that are above 0. A weight
underflows when its score is some 100 below the best, and in float16 when it is 17 below.
"""

import math

import torch
from torch_geometric.nn import RGATConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0"}),
        WrongValue(on={"torch-geometric": ">=2.0"}, cells=["fp16"], label="float16"),
    ],
    workaround="Use `mod='additive'`, with `w` fixed at ones.",
    apis=["torch_geometric.nn.RGATConv"],
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.RGATConv",
            "mod == 'f-additive'",
            data="two scores at a node differ by some 100, or by 17 in float16",
        )
    ],
)

REPORTED = Graph(3, [(1, 0), (2, 0)], x=[[0], [4], [1]])


def scores(graph, unit):
    """With all weights 1, an edge's score is the sum of its ends' features, through a leaky ReLU."""
    sums = [unit * (graph.x[u][0] + graph.x[v][0]) for u, v in graph.edges]
    return [[max(total, total / 5)] for total in sums]


def check(mod, graph, cell, unit=64):
    data, graph = on_pyg.loaded(graph, cell)
    conv = cell.place(RGATConv(1, 1, 1, mod=mod, bias=False))
    for parameter in conv.parameters():
        torch.nn.init.ones_(parameter)
    powers = [[math.exp(score)] for (score,) in scores(graph, unit)]
    totals = graph.reduced(sum, powers)
    messages = [[(power / totals[v][0] + 1) * unit * graph.x[u][0]] for (u, v), (power,) in zip(graph.edges, powers)]
    out = conv(unit * data.x[:, :1], data.edge_index, cell.ids([0] * len(graph.edges)))
    assert_close(out, graph.reduced(sum, messages), cell, scale=4 * unit)


@BUG.xfail
def test_reported(cell):
    """The scores are 256 and 64, so the weights are 1 and next to nothing."""
    check("f-additive", REPORTED, cell)


@BUG.xfail("float16")
def test_close_scores(cell):
    check("f-additive", REPORTED, cell, unit=8)


@BUG.xfail(when=lambda graph: max(graph.reduced(lambda row: max(row) - min(row), scores(graph, 64)))[0] > 17)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check("f-additive", graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check("additive", graph, cell)

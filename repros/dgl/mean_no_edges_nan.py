"""The mean over neighbours is NaN on a graph or block without edges, so `SAGEConv` gives NaN too.

The divisor is the degree, clamped between 1 and the number of edges. With no edges that is 0, since from torch
1.8 the upper bound wins.
"""

from statistics import mean

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2777",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.6.1", "torch": ">=1.8"})],
    severity="medium",
    workaround="Take the sum, and divide it by in_degrees().clamp(min=1).",
    apis=["dgl.ops.copy_u_mean"],
    affects=[
        "dgl.ops.copy_u_mean",
        "dgl.DGLGraph.apply_edges",
        "dgl.DGLGraph.update_all",
        "dgl.function",
        "dgl.nn.pytorch.GINConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.ops.gspmm",
    ],
    triggers=[
        Trigger(["dgl.function.mean", "dgl.ops.copy_u_mean"], data="a graph or block has no edges"),
        Trigger(
            ["dgl.nn.SAGEConv", "dgl.nn.GINConv", "dgl.nn.GMMConv", "dgl.nn.NNConv"],
            "aggregator_type == 'mean'",
            data="a graph or block has no edges",
        ),
    ],
    fix="dmlc/dgl#2786",
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0", "torch": "1.8.1 1.10.2 1.12.1"},
    clean={
        "dgl": "0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0",
        "torch": "1.6.0 1.7.1",
    },
)


def built_in(g):
    return dgl.ops.copy_u_mean(g, g.srcdata["x"])


def divided(g):
    return dgl.ops.copy_u_sum(g, g.srcdata["x"]) / g.in_degrees().clamp(min=1)[:, None]


@BUG.xfail
def test_reported(cell):
    assert_close(on_dgl.per_node(built_in, Graph(2, []), cell), [[0, 0], [0, 0]], cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(on_dgl.per_node(built_in, graph, cell), graph.reduced(mean), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(on_dgl.per_node(divided, graph, cell), graph.reduced(mean), cell)

"""`DotGatConv` with one input size fails on a pair of features, and so on a bipartite graph and in `HeteroGraphConv`.

Its documentation lets one size stand for both. It then builds `fc`, and looks for `fc_src`.
"""

from statistics import mean

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#1545"],
    symptoms=[Raises("AttributeError", r"no attribute 'fc_src'", on={"dgl": ">=0.6"})],
    severity="low",
    workaround="Give in_feats as a pair.",
    apis=["dgl.nn.DotGatConv(num_heads)"],
    affects=["dgl.nn.DotGatConv(num_heads)", "dgl.nn.pytorch.DotGatConv"],
    triggers=[Trigger("dgl.nn.DotGatConv", data="in_feats is one number, and the layer is given a pair of features")],
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

AB = ("a", "s", "b")
REPORTED = HeteroGraph({"a": 1, "b": 1}, {AB: [(0, 0)]}, x={"a": [[2]], "b": [[5]]})


def check(graph, cell, in_feats):
    conv = cell.place(dgl.nn.DotGatConv(in_feats, 1, num_heads=1, allow_zero_in_degree=True))
    for weight in conv.parameters():
        torch.nn.init.ones_(weight)

    def layer(g):
        src, dst = g.srcnodes["a"].data["x"][:, :1], g.dstnodes["b"].data["x"][:, :1]
        return {"b": conv(g[AB], (src, 0 * dst))[:, 0, 0]}  # All neighbours then weigh the same.

    right = HeteroGraph(graph.num_nodes, {AB: graph.edges[AB]}, graph.x).reduced(mean)["b"]
    assert_close(on_dgl.per_node(layer, graph, cell)["b"], [row[0] for row in right], cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, 1)


@BUG.xfail
@given_hetero_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, 1)


@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, (1, 1))

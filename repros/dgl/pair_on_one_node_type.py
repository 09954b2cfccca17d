"""On a relation within one node type, `DotGatConv` sends the destinations' projection, and never trains `fc_src`.

It stores both projections under one name, and there `srcdata` and `dstdata` are one store. `HeteroGraphConv` leads
to this, since it always passes a pair of features. A block keeps its two sides apart.
"""

from statistics import mean

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"}, cells=["full"])],
    workaround="Give the layer a bipartite copy of the relation, whose two sides have stores of their own.",
    severity="medium",
    apis=["dgl.nn.DotGatConv(num_heads)"],
    affects=["dgl.nn.DotGatConv(num_heads)", "dgl.nn.pytorch.DotGatConv"],
    triggers=[
        Trigger(
            "dgl.nn.DotGatConv",
            "len(in_feats) == 2",
            data="its two inputs are of one node type, on a graph that is not a block",
        )
    ],
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1], [3]])


def bipartite(g):
    return dgl.heterograph(
        {("a", "r", "copy of a"): g.edges()}, {"a": g.num_src_nodes(), "copy of a": g.num_dst_nodes()}
    )


def attended(graph, cell, dst_weight, prepare=lambda g: g):
    """With one neighbour, or with no weight in `fc_dst`, a node gets twice the mean of its neighbours' features."""
    conv = cell.place(dgl.nn.DotGatConv((1, 1), 1, num_heads=1, allow_zero_in_degree=True))
    torch.nn.init.constant_(conv.fc_src.weight, 2)
    torch.nn.init.constant_(conv.fc_dst.weight, dst_weight)
    return on_dgl.per_node(
        lambda g: conv(prepare(g), (g.srcdata["x"][:, :1], g.dstdata["x"][:, :1])), graph, cell
    ).flatten()


def right(graph):
    return [2 * row[0] for row in graph.reduced(mean)]


@BUG.xfail
def test_reported(cell):
    assert_close(attended(REPORTED, cell, dst_weight=5), [6, 2], cell)


@BUG.xfail(when=lambda graph: any(right(graph)))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(attended(graph, cell, dst_weight=0), right(graph), cell, scale=8)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its graph is bipartite."""
    assert_close(attended(graph, cell, dst_weight=0, prepare=bipartite), right(graph), cell, scale=8)

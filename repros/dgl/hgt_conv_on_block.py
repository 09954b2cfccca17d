"""`HGTConv` fails on a block, so it cannot be trained in mini-batches.

It gives the destinations a query for every source node.
"""

from statistics import mean

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4482",
    symptoms=[
        Raises(
            "DGLError",
            r"Expect number of features to match number of nodes",
            on={"dgl": ">=0.8,<1.0"},
            cells=["sampled"],
        )
    ],
    severity="low",
    workaround="Run it on a plain graph of the block's edges and source nodes, and keep the destinations' rows.",
    apis=["dgl.nn.HGTConv"],
    affects=["dgl.nn.HGTConv", "dgl.nn.pytorch.HGTConv"],
    triggers=[Trigger("dgl.nn.HGTConv", data="it is given a block")],
    fix="dmlc/dgl#4664",
    confirmed={"dgl": "0.9.0"},
    clean={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(4, [(3, 0), (2, 1), (1, 2), (0, 3)], x=[[2, 0], [4, 0], [6, 0], [10, 0]])


def check(graph, cell, passed=lambda g: g):
    """With unit weights, no keys and an even gate, a node gets half of itself and half of its neighbours' mean."""
    conv = cell.place(dgl.nn.HGTConv(2, 2, 1, num_ntypes=1, num_etypes=1, dropout=0))
    for linear in (conv.linear_v, conv.linear_a, conv.relation_msg[0]):
        linear.W.data.copy_(torch.eye(2))
    for weight in (conv.linear_k.W, conv.skip):
        torch.nn.init.zeros_(weight)

    def layer(g):
        types = cell.ids([0] * g.num_src_nodes()), cell.ids([0] * g.num_edges())
        return conv(passed(g), g.srcdata["x"], *types)[: g.num_dst_nodes(), 0]

    right = [(own[0] + others[0]) / 2 for own, others in zip(graph.x, graph.reduced(mean))]
    assert_close(on_dgl.per_node(layer, graph, cell), right, cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: any(u != v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda g: dgl.graph(g.edges(), num_nodes=g.num_src_nodes()))

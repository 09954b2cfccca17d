"""On a block, `GATv2Conv` gives other attention than on the whole graph, and never trains `fc_dst`.

It cuts the destinations' rows from the sources' projection, as `GATConv` does, though it has a weight for each side.
"""

import math

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#4775",
    symptoms=[WrongValue(on={"dgl": ">=0.8,<1.0"}, cells=["sampled"])],
    severity="high",
    workaround="Pass the pair (x, x[: block.num_dst_nodes()]).",
    apis=["dgl.nn.GATv2Conv"],
    affects=["dgl.nn.GATv2Conv", "dgl.nn.pytorch.GATv2Conv"],
    triggers=[
        Trigger("dgl.nn.GATv2Conv", "share_weights == False", data="it is given a block and one tensor, not a pair")
    ],
    fix="dmlc/dgl#5000",
    confirmed={"dgl": "0.9.0"},
    clean={"dgl": "1.0.4 1.1.3 2.3.0"},
)

# `fc_dst` drives both scores below the ReLU, so the neighbours weigh the same. With `fc_src` they are 1 to 3.
REPORTED = Graph(3, [(0, 2), (1, 2)], x=[[0, 0], [math.log(3), 0], [2, 0]])


def attended(graph, dst_weight=-1):
    h = [sum(row) for row in graph.x]
    terms = [math.exp(max(0, h[u] + dst_weight * h[v])) for u, v in graph.edges]
    sums = graph.reduced(sum, [[term * h[u], term] for term, u in zip(terms, graph.src)])
    return [top / (bottom or 1) for top, bottom in sums]


def check(graph, cell, passed):
    conv = cell.place(dgl.nn.GATv2Conv(2, 1, 1, negative_slope=0.0, allow_zero_in_degree=True))
    for weight, value in ((conv.fc_src.weight, 1), (conv.fc_dst.weight, -1), (conv.attn, 1)):
        torch.nn.init.constant_(weight, value)
    out = on_dgl.per_node(lambda g: conv(g, passed(g, g.srcdata["x"])).flatten(), graph, cell)
    assert_close(out, attended(graph), cell, scale=4)


@BUG.xfail
@meets("gat_under_cpu_autocast")
def test_reported(cell):
    check(REPORTED, cell, lambda g, x: x)


@BUG.xfail(when=lambda graph: attended(graph) != attended(graph, dst_weight=1))
@meets("gat_under_cpu_autocast")
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g, x: x)


@meets("gat_under_cpu_autocast")
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: it is given a pair."""
    check(graph, cell, lambda g, x: (x, x[: g.num_dst_nodes()]))

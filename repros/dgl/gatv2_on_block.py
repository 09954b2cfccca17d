"""On a block, `GATv2Conv` gives other attention than on the whole graph, and never trains `fc_dst`.

It cuts the destinations' rows from the sources' projection, as `GATConv` does, though it has a weight for each side.
"""

import math

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#4775",
    symptoms=[WrongValue(on={"dgl": ">=0.8,<1.0"}, cells=["sampled"])],
    workaround="Pass the pair (x, x[: block.num_dst_nodes()]).",
    apis=["dgl.nn.GATv2Conv"],
    affects=["dgl.nn.GATv2Conv", "dgl.nn.pytorch.GATv2Conv"],
    fix="dmlc/dgl#5000",
    only={"fp32": "The weight is the wrong one in any precision."},
    confirmed={"dgl": "0.9.0"},
    clean={"dgl": "1.0.4 1.1.3 2.3.0"},
)

GRAPH = Graph(3, [(0, 2), (1, 2)], x=[[0, 0], [math.log(3), 0], [2, 0]])


def check(cell, passed):
    """`fc_dst` drives both scores below the ReLU, so the neighbours weigh the same. With `fc_src` they are 1 to 3."""
    conv = cell.place(dgl.nn.GATv2Conv(2, 1, 1, negative_slope=0.0, allow_zero_in_degree=True))
    for weight, value in ((conv.fc_src.weight, 1), (conv.fc_dst.weight, -1), (conv.attn, 1)):
        torch.nn.init.constant_(weight, value)
    out = on_dgl.per_node(lambda g: conv(g, passed(g, g.srcdata["x"])).flatten(), GRAPH, cell)
    assert_close(out, [0, 0, math.log(3) / 2], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda g, x: x)


def test_workaround(cell):
    check(cell, lambda g, x: (x, x[: g.num_dst_nodes()]))

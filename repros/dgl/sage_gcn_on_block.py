"""`SAGEConv` with the "gcn" aggregator fails on a block, unless it is given a pair of features.

It hands the destinations the rows of all sources, where it should take the first of them.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2962",
    symptoms=[
        Raises(
            "DGLError",
            r"Expect number of features to match number of nodes",
            on={"dgl": ">=0.6.1,<0.7"},
            through=["sageconv"],
        )
    ],
    workaround="Pass the pair (x, x[: block.num_dst_nodes()]).",
    apis=["dgl.nn.SAGEConv", "dgl.dataloading"],
    affects=["dgl.nn.SAGEConv", "dgl.dataloading", "dgl.nn.pytorch.SAGEConv"],
    fix="dmlc/dgl#2962",
    only={"fp32": "It fails before it computes.", "sampled": "It takes a block."},
    confirmed={"dgl": "0.6.1"},
    clean={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

RING = Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)], x=[[0], [2], [4], [6]])


def check(cell, inputs):
    conv = cell.place(dgl.nn.SAGEConv(1, 1, "gcn", bias=False))
    torch.nn.init.ones_(conv.fc_neigh.weight)  # What is left is the mean of a node and its neighbour.
    assert_close(on_dgl.per_node(lambda g: conv(g, inputs(g)), RING, cell), [[3], [1], [3], [5]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda g: g.srcdata["x"])


def test_workaround(cell):
    check(cell, lambda g: (g.srcdata["x"], g.dstdata["x"]))

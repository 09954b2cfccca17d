"""`HGTConv` fails on a block, so it cannot be trained in mini-batches.

It gives the destinations a query for every source node.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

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
    workaround="Run it on a plain graph of the block's edges and source nodes, and keep the destinations' rows.",
    apis=["dgl.nn.HGTConv"],
    affects=["dgl.nn.HGTConv", "dgl.nn.pytorch.HGTConv"],
    fix="dmlc/dgl#4664",
    only={"fp32": "It fails on a shape, in any precision."},
    confirmed={"dgl": "0.9.0"},
    clean={"dgl": "1.0.4 1.1.3 2.3.0"},
)

GRAPH = Graph(4, [(3, 0), (2, 1), (1, 2), (0, 3)], x=[[2, 0], [4, 0], [6, 0], [10, 0]])


def check(cell, passed):
    """With unit weights and an even gate, a node gets the mean of itself and its one neighbour."""
    conv = cell.place(dgl.nn.HGTConv(2, 2, 1, num_ntypes=1, num_etypes=1, dropout=0))
    for linear in (conv.linear_v, conv.linear_a, conv.relation_msg[0]):
        linear.W.data.copy_(torch.eye(2))
    torch.nn.init.zeros_(conv.skip)

    def layer(g):
        types = cell.ids([0] * g.num_src_nodes()), cell.ids([0] * g.num_edges())
        return conv(passed(g), g.srcdata["x"], *types)[: g.num_dst_nodes(), 0]

    assert_close(on_dgl.per_node(layer, GRAPH, cell), [6, 5, 5, 6], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda g: g)


def test_workaround(cell):
    check(cell, lambda g: dgl.graph(g.edges(), num_nodes=g.num_src_nodes()))

"""`SAGEConv` with the "gcn" aggregator fails on a block, unless it is given a pair of features.

It hands the destinations the rows of all sources, where it should take the first of them.
"""

from statistics import mean

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2962",
    symptoms=[
        Raises(
            "DGLError",
            r"Expect number of features to match number of nodes",
            on={"dgl": ">=0.6.1,<0.7"},
            cells=["sampled"],
            through=["sageconv"],
        )
    ],
    workaround="Pass the pair (x, x[: block.num_dst_nodes()]).",
    severity="low",
    apis=["dgl.nn.SAGEConv", "dgl.dataloading"],
    affects=["dgl.nn.SAGEConv", "dgl.dataloading", "dgl.nn.pytorch.SAGEConv"],
    triggers=[
        Trigger("dgl.nn.SAGEConv", "aggregator_type == 'gcn'", data="it is given a block, and one tensor of features")
    ],
    fix="dmlc/dgl#2962",
    confirmed={"dgl": "0.6.1"},
    clean={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

RING = Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)], x=[[0], [2], [4], [6]])


def check(graph, cell, inputs):
    width = len(graph.x[0])
    conv = dgl.nn.SAGEConv(width, width, "gcn", bias=False)
    torch.nn.init.eye_(conv.fc_neigh.weight)  # What is left is the mean of a node and its neighbours.
    cell.place(conv)
    with_loops = Graph(graph.num_nodes, [*graph.edges, *zip(graph.nodes, graph.nodes)], graph.x)
    assert_close(on_dgl.per_node(lambda g: conv(g, inputs(g)), graph, cell), with_loops.reduced(mean), cell)


@BUG.xfail
def test_reported(cell):
    check(RING, cell, lambda g: g.srcdata["x"])


@BUG.xfail(when=lambda graph: graph.src != graph.dst)
@given_graphs(RING)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.srcdata["x"])


@given_graphs(RING)
def test_workaround(cell, graph):
    """The call stays: it is given a pair."""
    check(graph, cell, lambda g: (g.srcdata["x"], g.dstdata["x"]))

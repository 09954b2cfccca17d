"""`GATConv` with a residual fails on a block, or in silence gives a row for each source node.

The residual is taken from all source nodes. With one destination, broadcasting hides the mismatch.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#2946",
    symptoms=[
        Raises("RuntimeError", r"size of tensor a \(\d+\) must match", on={"dgl": ">=0.5,<0.7"}, cells=["sampled"]),
        WrongValue(on={"dgl": ">=0.5,<0.7"}, cells=["sampled"]),
    ],
    severity="medium",
    workaround="Pass the pair (x, x[: block.num_dst_nodes()]).",
    apis=["dgl.nn.GATConv(allow_zero_in_degree)"],
    affects=["dgl.nn.GATConv(allow_zero_in_degree)", "dgl.nn.pytorch.GATConv"],
    triggers=[Trigger("dgl.nn.GATConv", "residual == True", data="it is given a block and one tensor, not a pair")],
    fix="dmlc/dgl#2962",
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0 0.6.1"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, inputs=lambda g: g.srcdata["x"]):
    conv = cell.place(dgl.nn.GATConv(2, 2, num_heads=1, residual=True, allow_zero_in_degree=True))
    torch.nn.init.zeros_(conv.fc.weight)  # Only the residual is left.
    assert_close(on_dgl.per_node(lambda g: conv(g, inputs(g))[:, 0], graph, cell), graph.x, cell)


@BUG.xfail
@meets("gat_under_cpu_autocast")
def test_reported(cell):
    check(Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)]), cell)


@BUG.xfail(when=lambda graph: any(u != v for u, v in graph.edges))
@meets("gat_under_cpu_autocast")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@meets("gat_under_cpu_autocast")
@given_graphs()
def test_workaround(cell, graph):
    """The call stays: it is given a pair."""
    check(graph, cell, lambda g: (g.srcdata["x"], g.dstdata["x"]))

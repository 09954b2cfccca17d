"""`NNConv` with `max` gives more than its largest message.

It takes the maximum for each input column apart and then adds those up, where the formula adds up first.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4885"],
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    workaround="Multiply by each edge's matrix in a message function of your own, and reduce that with fn.max.",
    severity="medium",
    apis=["dgl.nn.NNConv"],
    affects=["dgl.nn.NNConv", "dgl.nn.pytorch.NNConv"],
    triggers=[Trigger("dgl.nn.NNConv", "aggregator_type == 'max'")],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def layer(g):
    """Each edge's matrix is a column of ones, so a message is the sum of its source's features."""
    conv = dgl.nn.NNConv(2, 1, torch.nn.Identity(), "max", bias=False)
    return conv(g, g.srcdata["x"], g.srcdata["x"].new_ones(g.num_edges(), 2))


def composed(g):
    g.edata["matrix"] = g.srcdata["x"].new_ones(g.num_edges(), 2, 1)
    g.update_all(lambda edges: {"m": (edges.src["x"][:, :, None] * edges.data["matrix"]).sum(1)}, fn.max("m", "out"))
    return g.dstdata["out"]


def right(graph):
    return [[max((sum(graph.x[u]) for u, v in graph.edges if v == node), default=0)] for node in graph.nodes]


@BUG.xfail
def test_reported(cell):
    graph = Graph(3, [(0, 2), (1, 2)], x=[[1, 0], [0, 1], [0, 0]])
    assert_close(on_dgl.per_node(layer, graph, cell), [[0], [0], [1]], cell)  # Both messages are 1, and it gives 2.


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(Graph(3, [(0, 2), (1, 2)], x=[[1, 0], [0, 1], [0, 0]]))
def test_any_graph(cell, graph):
    assert_close(on_dgl.per_node(layer, graph, cell), right(graph), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(on_dgl.per_node(composed, graph, cell), right(graph), cell)

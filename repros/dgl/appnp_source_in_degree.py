"""On a directed graph, `APPNPConv` scales a message by its source's in-degree, and not by its out-degree.

It uses one normaliser for both ends of an edge. A node with many out-edges then spreads more than it holds.
"""

from dgl.nn import pytorch as nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2324",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.5.3"})],
    severity="medium",
    workaround="Take each step with a GraphConv that has no weight and no bias.",
    apis=["dgl.nn.pytorch.APPNPConv"],
    triggers=[Trigger("dgl.nn.APPNPConv", data="the graph is directed")],
    fix="dmlc/dgl#2324",
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

# Node 0 sends to all four, so its message is halved.
STAR = Graph(4, [(0, node) for node in range(4)], x=[[2], [0], [0], [0]])


def check(graph, cell, step):
    g, graph = on_dgl.loaded(graph, cell)
    sent = [[x / (graph.out_degrees[u] * graph.in_degrees[v]) ** 0.5 for x in graph.x[u]] for u, v in graph.edges]
    assert_close(step(g, g.ndata["x"]), graph.reduced(sum, sent), cell, scale=4)


@BUG.xfail
@meets("appnp_float32_ones")
@meets("graph_conv_float32_norm")
def test_reported(cell):
    check(STAR, cell, nn.APPNPConv(k=1, alpha=0))


@BUG.xfail(when=lambda graph: any(max(graph.in_degrees[u], 1) != graph.out_degrees[u] for u in graph.src))
@meets("appnp_float32_ones")
@meets("graph_conv_float32_norm")
@given_graphs(STAR, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, nn.APPNPConv(k=1, alpha=0))


@needs("dgl.nn.pytorch.GraphConv(weight)")
@given_graphs(STAR, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    check(graph, cell, nn.GraphConv(1, 1, weight=False, bias=False))

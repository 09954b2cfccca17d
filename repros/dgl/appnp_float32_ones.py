"""`APPNPConv` and `TWIRLSConv` fail on a dtype mismatch unless the features are float32.

They weigh the edges by a tensor of ones, which they make in torch's default dtype.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4829"],
    symptoms=[
        Raises("DGLError", r"doesn't match edge features' data type", on={"dgl": ">=1.0"}, cells=["fp16", "bf16"])
    ],
    severity="low",
    workaround="Cast the features to float32 for the layer, or give APPNPConv an edge_weight of ones in their dtype.",
    apis=["dgl.nn.APPNPConv"],
    affects=[
        "dgl.nn.APPNPConv",
        "dgl.nn.pytorch.APPNPConv",
        "dgl.nn.pytorch.TWIRLSConv",
        "dgl.nn.pytorch.TWIRLSUnfoldingAndAttention",
    ],
    triggers=[
        Trigger("dgl.nn.APPNPConv", "call.edge_weight is None"),
        Trigger(["dgl.nn.TWIRLSConv", "dgl.nn.TWIRLSUnfoldingAndAttention"]),
    ],
    requires={"dgl": ">=1.0"},  # Before, a float32 normaliser promoted the features.
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1, 2], [3, 0]])


def check(graph, cell, apply):
    g, graph = on_dgl.loaded(graph, cell)
    sent = [[x / (graph.out_degrees[u] * graph.in_degrees[v]) ** 0.5 for x in graph.x[u]] for u, v in graph.edges]
    right = [[(a + b) / 2 for a, b in zip(*rows)] for rows in zip(graph.x, graph.reduced(sum, sent))]
    assert_close(apply(dgl.nn.APPNPConv(k=1, alpha=0.5), g, g.ndata["x"]), right, cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda conv, g, x: conv(g, x))


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda conv, g, x: conv(g, x))


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its input is cast."""
    check(graph, cell, lambda conv, g, x: conv(g, x.float()).to(x.dtype))

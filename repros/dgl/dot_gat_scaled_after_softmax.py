"""The attention weights of `DotGatConv` sum to 1 / sqrt(out_feats), not to 1.

The layer scales the result of the softmax, where it should scale the scores.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3272",
    symptoms=[WrongValue(on={"dgl": ">=0.6,<0.7.1"})],
    severity="high",
    workaround="Compose the layer from u_dot_v, edge_softmax of the scaled scores, and u_mul_e_sum.",
    apis=["dgl.nn.DotGatConv(num_heads)"],
    affects=["dgl.nn.DotGatConv(num_heads)", "dgl.nn.pytorch.DotGatConv"],
    triggers=[Trigger("dgl.nn.DotGatConv", "out_feats != 1")],
    fix="dmlc/dgl#3272",
    confirmed={"dgl": "0.6.0 0.6.1"},
    clean={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def built_in(cell):
    conv = cell.place(dgl.nn.DotGatConv(2, 2, num_heads=1, allow_zero_in_degree=True))
    conv.fc.weight.data.copy_(torch.eye(2))
    return lambda g, x: conv(g, x)[:, 0]


def composed(cell):
    def layer(g, x):
        h = torch.nn.functional.linear(x, cell.tensor([[1, 0], [0, 1]]))
        scores = dgl.ops.u_dot_v(g, h, h[: g.num_dst_nodes()]) / 2**0.5
        return dgl.ops.u_mul_e_sum(g, h, dgl.ops.edge_softmax(g, scores))

    return layer


def check(graph, cell, layer):
    out = on_dgl.per_node(lambda g: layer(g, torch.ones_like(g.srcdata["x"])), graph, cell)
    assert_close(out[:, 0], [min(degree, 1) for degree in graph.in_degrees], cell, "the sum of the weights")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1), (1, 0), (1, 1)]), cell, built_in(cell))


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, built_in(cell))


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, composed(cell))

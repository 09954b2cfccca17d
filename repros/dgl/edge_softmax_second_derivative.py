"""On a CPU, second derivatives through `edge_softmax` are lost: in silence, if the loss has any other term.

The fused backward kernel (dmlc/dgl#3650) is called outside autograd. Force fields and gradient penalties need it.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"}, cells=["cpu"])],
    severity="medium",
    workaround="Compose the softmax from exp, copy_e_sum and e_div_v.",
    apis=["dgl.ops.edge_softmax"],
    affects=[
        "dgl.ops.edge_softmax",
        "dgl.DGLGraph.apply_edges",
        "dgl.DGLGraph.update_all",
        "dgl.nn.pytorch.AGNNConv",
        "dgl.nn.pytorch.DotGatConv",
        "dgl.nn.pytorch.EGATConv",
        "dgl.nn.pytorch.EdgeGATConv",
        "dgl.nn.pytorch.GATConv",
        "dgl.nn.pytorch.GATv2Conv",
        "dgl.nn.pytorch.HGTConv",
    ],
    triggers=[
        Trigger(
            [
                "dgl.ops.edge_softmax",
                "dgl.nn.functional.edge_softmax",
                "dgl.nn.AGNNConv",
                "dgl.nn.DotGatConv",
                "dgl.nn.EGATConv",
                "dgl.nn.EdgeGATConv",
                "dgl.nn.GATConv",
                "dgl.nn.GATv2Conv",
                "dgl.nn.HGTConv",
            ],
            beside=["torch.autograd.grad"],
            data="a gradient through it is differentiated again",
        )
    ],
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1"},
)


def composed(g, logits):
    return dgl.ops.e_div_v(g, logits.exp(), dgl.ops.copy_e_sum(g, logits.exp()))


def check(graph, cell, softmax):
    logits = cell.tensor([0] * len(graph.edges), requires_grad=True)
    weights = on_dgl.per_edge(lambda g: softmax(g, g.edata["w"]), graph, cell, w=logits)
    (first,) = torch.autograd.grad(weights[0] + (logits * logits).sum() / 16, logits, create_graph=True)
    p = 1 / graph.in_degrees[graph.dst[0]]
    assert_close(torch.autograd.grad(first[0], logits)[0][0], p * (1 - p) * (1 - 2 * p) + 1 / 8, cell, scale=0.5)


@BUG.xfail
def test_reported(cell):
    check(Graph(4, [(0, 3), (1, 3), (2, 3)]), cell, dgl.ops.edge_softmax)


@BUG.xfail(when=lambda graph: graph.in_degrees[graph.dst[0]] > 2)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, dgl.ops.edge_softmax)


@meets("second_backward_after_sampling", "retained")
@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, composed)

"""`SetTransformerEncoder` gives NaN gradients on a batch whose graphs differ in size.

A smaller graph is padded with rows whose scores are all -inf. Their softmax is NaN, and though the forward pass drops
those rows, the backward pass multiplies by them.
"""

import dgl
import torch
from dgl.nn import pytorch as nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2658",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.6"})],
    workaround="Batch graphs of one size only.",
    severity="high",
    apis=["dgl.nn.pytorch.SetTransformerEncoder"],
    triggers=[
        Trigger("dgl.nn.pytorch.SetTransformerEncoder", data="it is trained on a batch whose graphs differ in size")
    ],
    fix="dmlc/dgl#2658",
    only={"full": "Whole graph: it takes a batch of graphs, and the releases with the fault sample no subgraphs."},
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(graphs, cell):
    g = dgl.batch([on_dgl.whole(graph, cell) for graph in graphs])
    x = g.ndata["x"].requires_grad_()
    cell.place(nn.SetTransformerEncoder(2, 1, 2, 2))(g, x)[:, 0].sum().backward()
    assert_equal(int(torch.isnan(x.grad).sum()), 0, "the number of NaNs in the gradient")


@BUG.xfail
def test_reported(cell):
    check([Graph(2, []), Graph(1, [])], cell)


@BUG.xfail(when=lambda graph: graph.num_nodes != 2)
@given_graphs()
def test_any_graph(cell, graph):
    check([graph, Graph(2, [(0, 1)])], cell)


@given_graphs()
def test_workaround(cell, graph):
    check([graph, graph], cell)

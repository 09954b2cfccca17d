"""The Set Transformer layers ignore `dropouta`, their rate of dropout on attention.

The attention block builds that dropout, and never calls it.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    workaround="Apply the dropout to the values instead, with a forward hook on each block's proj_v.",
    severity="medium",
    apis=["dgl.nn.SetTransformerEncoder"],
    triggers=[Trigger(["dgl.nn.SetTransformerEncoder", "dgl.nn.SetTransformerDecoder"], "dropouta > 0")],
    requires={"dgl": ">=0.6"},  # Not tried on older releases.
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 0], [2, 0]])


def encoded(g, cell, hooked):
    """With all attention dropped and no feed-forward weights, a row is only normalised: [1, 0] becomes [1, -1]."""
    encoder = cell.place(dgl.nn.SetTransformerEncoder(2, 1, 2, 2, dropouta=1.0)).train()
    block = encoder.layers[0].mha
    for weight in [*block.ffn.parameters(), block.proj_q.weight]:
        torch.nn.init.zeros_(weight)
    block.proj_v.weight.data.copy_(torch.eye(2))
    block.proj_o.weight.data.copy_(-2 * torch.eye(2))  # Whatever is attended to turns the row around.
    if hooked:
        block.proj_v.register_forward_hook(lambda module, inputs, values: block.dropa(values))
    return encoder(g, g.ndata["x"])


def check(graph, cell, hooked):
    g, graph = on_dgl.loaded(graph, cell)
    assert_close(encoded(g, cell, hooked), [[(a > b) - (a < b), (a < b) - (a > b)] for a, b in graph.x], cell)


@BUG.xfail
def test_reported(cell):
    g, _ = on_dgl.loaded(REPORTED, cell)
    assert_close(encoded(g, cell, hooked=False)[:1], [[1, -1]], cell)


@BUG.xfail(when=lambda graph: any(a != b for a, b in graph.x))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, hooked=False)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: a hook applies the dropout."""
    check(graph, cell, hooked=True)

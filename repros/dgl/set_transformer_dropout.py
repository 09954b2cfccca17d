"""The Set Transformer layers ignore `dropouta`, their rate of dropout on attention.

The attention block builds that dropout, and never calls it.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    workaround="Apply the dropout to the values instead, with a forward hook on each block's proj_v.",
    apis=["dgl.nn.SetTransformerEncoder"],
    requires={"dgl": ">=0.6"},  # Not tried on older releases.
    only={"fp32": "The call is missing in any precision.", "full": "It reads no edges."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, hooked):
    """With all attention dropped and no feed-forward weights, a row is only normalised: [1, 0] becomes [1, -1]."""
    encoder = cell.place(dgl.nn.SetTransformerEncoder(2, 1, 2, 2, dropouta=1.0)).train()
    block = encoder.layers[0].mha
    for weight in block.ffn.parameters():
        torch.nn.init.zeros_(weight)
    block.proj_v.weight.data.copy_(torch.eye(2))
    block.proj_o.weight.data.copy_(-2 * torch.eye(2))  # Whatever is attended to turns the row around.
    if hooked:
        block.proj_v.register_forward_hook(lambda module, inputs, values: block.dropa(values))
    g = on_dgl.whole(Graph(1, [], x=[[1, 0]]), cell)
    assert_close(encoder(g, g.ndata["x"]), [[1, -1]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, hooked=False)


def test_workaround(cell):
    check(cell, hooked=True)

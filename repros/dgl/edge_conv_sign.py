"""`EdgeConv` applies its weight to h_i - h_j, though its documentation and the paper have h_j - h_i.

Training absorbs the sign. Weights that are set by the formula, or brought from another library, give other numbers.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#2668"],
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    workaround="Negate theta.weight when you bring weights in or take them out.",
    apis=["dgl.nn.EdgeConv(allow_zero_in_degree)"],
    requires={"dgl": ">=0.6"},  # Before, phi acted on the wrong end too.
    only={"fp32": "A sign is the same in any precision.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, theta):
    conv = cell.place(dgl.nn.EdgeConv(2, 2))
    for weight in conv.parameters():
        torch.nn.init.zeros_(weight)
    conv.theta.weight.data.copy_(theta)
    g = on_dgl.whole(Graph(2, [(0, 1), (1, 0)], x=[[1, 2], [4, 0]]), cell)
    assert_close(conv(g, g.ndata["x"]), [[3, -2], [-3, 2]], cell)  # The neighbour less the node itself.


@BUG.xfail
def test_reported(cell):
    check(cell, torch.eye(2))


def test_workaround(cell):
    check(cell, -torch.eye(2))

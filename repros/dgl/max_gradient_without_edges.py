"""On a graph or block without edges, `max` over neighbours gives node 0 the gradient of every output, in silence.

The outputs are constant zeros, but each names node 0 as its winner. `GINConv` and `SAGEConv` with "pool" inherit this.
`max_backward_without_edges` is the same for edge features, where it raises.
"""

import dgl.function as fn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    workaround="Multiply the result by whether each node has an in-edge.",
    apis=["dgl.function.max"],
    affects=["dgl.function.max", "dgl.nn.pytorch.GINConv"],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    only={"fp32": "The winner is wrong in any precision."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(cell, masked):
    def layer(g):
        g.update_all(fn.copy_u("x", "m"), fn.max("m", "out"))
        return g.dstdata["out"] * (g.in_degrees()[:, None] > 0 if masked else 1)

    x = cell.tensor([[1], [2], [3]], requires_grad=True)
    on_dgl.per_node(layer, Graph(3, []), cell, x=x).sum().backward()
    assert_close(x.grad, [[0], [0], [0]], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, masked=False)


def test_workaround(cell):
    check(cell, masked=True)

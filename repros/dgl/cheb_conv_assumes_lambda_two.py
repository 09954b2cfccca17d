"""`ChebConv` gives other numbers unless it is given `lambda_max`, and only warns.

It used to compute the Laplacian's largest eigenvalue. Since DGL 0.7 it takes 2, which holds only for a bipartite graph.
"""

import dgl
from dgl.nn.pytorch import ChebConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#3099",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Pass `lambda_max=dgl.laplacian_lambda_max(g)`.",
    apis=["dgl.nn.pytorch.ChebConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.ChebConv"],
    warns=[r"lambda_max is not provided, using default value of 2"],
    triggers=[Trigger("dgl.nn.ChebConv", "k != 1 and call.lambda_max is None", on_upgrade=True)],
    only={
        "fp32": "Fixed dtype: the releases that computed the eigenvalue ran this layer in float32 alone.",
        "full": "Whole graph: the eigenvalue is that of the whole graph.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


TRIANGLE = Graph(3, [(0, 1), (1, 0), (1, 2), (2, 1), (0, 2), (2, 0)], x=[[3], [0], [0]])
# The Laplacian takes x to [3, -1.5, -1.5], and its largest eigenvalue is 1.5. The terms add up to that times 2 / 1.5.
RIGHT = [[4], [-2], [-2]]


def add_up_terms(conv, cell):
    cell.place(conv).linear.weight.data.fill_(1)
    conv.linear.bias.data.zero_()


@BUG.xfail
def test_reported(cell):
    conv, g = ChebConv(1, 1, 2, activation=None), on_dgl.whole(TRIANGLE, cell)
    add_up_terms(conv, cell)
    assert_close(conv(g, g.ndata["x"]), RIGHT, cell)


def test_workaround(cell):
    conv, g = ChebConv(1, 1, 2, activation=None), on_dgl.whole(TRIANGLE, cell)
    add_up_terms(conv, cell)
    assert_close(conv(g, g.ndata["x"], lambda_max=dgl.laplacian_lambda_max(g)), RIGHT, cell)

"""Where every edge has a reverse, `HeatKernel` takes the weights of one direction for both.

It tells a symmetric matrix by the edges alone, and then reads the upper triangle only. Weights that are divided by the
degree, as for a random walk, are not symmetric.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Take torch.matrix_exp of the dense matrix.",
    apis=["dgl.transforms.HeatKernel"],
    affects=["dgl.transforms.HeatKernel", "dgl.transforms.GDC", "dgl.transforms.PPR"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], w=[4, 0.25])
# A squared is I, so exp(A - I) is (cosh(1) I + sinh(1) A) / e.
RIGHT = [0.567668, 0.108083, 1.729329, 0.567668]


@BUG.xfail
def test_reported(cell):
    assert_close(dgl.transforms.HeatKernel(1, "w", eps=0)(on_dgl.whole(REPORTED, cell)).edata["w"], RIGHT, cell)


def test_workaround(cell):
    assert_close(torch.matrix_exp(cell.tensor([[-1, 0.25], [4, -1]])).flatten(), RIGHT, cell)

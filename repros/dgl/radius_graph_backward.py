"""Backward through the distances that `radius_graph` returns fails, so forces cannot be taken from them.

To leave out self loops, it overwrites the diagonal of the distances, which their backward needs.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"modified by an inplace operation", on={"dgl": ">=0.8.1"})],
    workaround="Work the distances out from the graph's edges.",
    apis=["dgl.radius_graph"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    x = cell.tensor([[0], [1]], requires_grad=True)
    _, distances = dgl.radius_graph(x, 2, get_distances=True)
    assert_close(torch.autograd.grad(distances.sum(), x)[0], [[-2], [2]], cell, "the gradient")


def test_workaround(cell):
    x = cell.tensor([[0], [1]], requires_grad=True)
    u, v = dgl.radius_graph(x, 2).edges()
    assert_close(torch.autograd.grad((x[u] - x[v]).norm(dim=1).sum(), x)[0], [[-2], [2]], cell, "the gradient")

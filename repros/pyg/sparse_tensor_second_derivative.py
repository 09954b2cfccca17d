"""Second derivatives through torch-sparse's product are silently wrong, as are those of an `EdgeIndex` that uses it.

Its backward calls the kernel outside autograd.
"""

import torch
from torch_geometric import nn, typing

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-sparse": ""},
    symptoms=[WrongValue(on={"torch-sparse": ""})],
    workaround="Pass a plain `edge_index`.",
    apis=["torch_geometric.typing.SparseTensor"],
    affects=[
        "torch_geometric.typing.SparseTensor",
        "torch_geometric.EdgeIndex.matmul",
        "torch_geometric.transforms.FeaturePropagation",
    ],
    only={"fp32": "It is lost in any precision.", "full": "It takes the whole graph."},
    confirmed={"torch-sparse": "0.6.12 0.6.18"},
)


def curvature(summed, cell):
    """Of (a + b)^2 + a^2 + b^2, the derivative of the sum of its gradient is 6 by either."""
    x = cell.tensor([[1], [2]], requires_grad=True)
    (gradient,) = torch.autograd.grad(summed(x).pow(2).sum() + x.pow(2).sum(), x, create_graph=True)
    return torch.autograd.grad(gradient.sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    assert_equal(curvature(typing.SparseTensor(row=cell.ids([0, 0]), col=cell.ids([0, 1])).matmul, cell), [[6], [6]])


def test_workaround(cell):
    neighbours_alone = cell.place(nn.GINConv(torch.nn.Identity(), eps=-1.0))
    assert_equal(curvature(lambda x: neighbours_alone(x, cell.ids([[0, 1], [0, 0]])), cell), [[6], [6]])

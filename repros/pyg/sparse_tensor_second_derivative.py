"""Second derivatives through torch-sparse's product are silently wrong, as are those of an `EdgeIndex` that uses it.

Its backward calls the kernel outside autograd.
"""

import torch
from torch_geometric import typing

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-sparse": ""},
    symptoms=[WrongValue(on={"torch-sparse": ""})],
    workaround="Pass a plain `edge_index`.",
    apis=["torch_geometric.typing.SparseTensor"],
    only={"fp32": "It is lost in any precision.", "full": "It takes the whole graph."},
    confirmed={},
)


@BUG.xfail
def test_reported(cell):
    """Of (a + b)^2 + a^2 + b^2, the derivative of the sum of its gradient is 6 by either."""
    matrix = typing.SparseTensor(row=cell.ids([0, 0]), col=cell.ids([0, 1]))
    x = cell.tensor([[1], [2]], requires_grad=True)
    (gradient,) = torch.autograd.grad((matrix @ x).pow(2).sum() + x.pow(2).sum(), x, create_graph=True)
    assert_equal(torch.autograd.grad(gradient.sum(), x)[0], [[6], [6]])

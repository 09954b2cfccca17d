"""`PANConv` gives the weights of its shorter paths only a part of their gradient.

Each power of the matrix is the one before times A, and torch-sparse's product of sparse matrices cuts the gradient.
The reports are about that product.
"""

from torch_geometric.nn import PANConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="rusty1s/pytorch_sparse#45",
    related=["pyg-team/pytorch_geometric#1621"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0", "torch-sparse": ""})],
    workaround="Detach the path weights and leave them fixed.",
    apis=["torch_geometric.nn.PANConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.6.1 2.7.0"},
    requires={"torch-sparse": ""},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def gradients(cell, frozen=False):
    """On two nodes joined both ways, each output is (w0 + w0 w1) / 2, so their sum is w0 + w0 w1."""
    conv = on_pyg.with_unit_weights(PANConv(1, 1, filter_size=1), cell)
    conv.weight.data = cell.tensor([2, 3])
    conv.weight.requires_grad_(not frozen)
    conv(cell.tensor([[1], [1]]), cell.ids([[0, 1], [1, 0]]))[0].sum().backward()
    return conv.weight.grad, conv.lin.weight.grad


@BUG.xfail
def test_reported(cell):
    assert_close(gradients(cell)[0], [4, 2], cell)


def test_workaround(cell):
    assert_close(gradients(cell, frozen=True)[1], [[8]], cell)

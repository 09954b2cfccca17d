"""`TransformerConv(bias=False)` still adds a bias to its keys, queries and values.

Only the skip connection heeds the option. Since the fix removes those weights, older checkpoints of such a layer do not
load.
"""

import torch
from torch_geometric.nn import TransformerConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#10177",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.7"})],
    workaround="Zero the three biases, and freeze them.",
    apis=["torch_geometric.nn.TransformerConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1"},
    fix="pyg-team/pytorch_geometric#10177, in 2.7.0",
    clean={"torch-geometric": "2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def of_zeros(cell, zeroed=False):
    conv = cell.place(TransformerConv(1, 1, bias=False))
    for name, parameter in conv.named_parameters():
        torch.nn.init.constant_(parameter, 0 if zeroed and name.endswith("bias") else 1)
    return conv(cell.tensor([[0], [0]]), cell.ids([[0], [1]]))


@BUG.xfail
def test_reported(cell):
    assert_close(of_zeros(cell), [[0], [0]], cell)


def test_workaround(cell):
    assert_close(of_zeros(cell, zeroed=True), [[0], [0]], cell)

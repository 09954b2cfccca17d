"""`GATConv` with a pair of input widths never uses its destinations' weights if it is given one tensor.

It takes one tensor to mean that both sides share weights. `to_hetero` calls it so for a relation within one type.
"""

import torch
from torch_geometric.nn import GATConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#8397",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.5"})],
    workaround="Pass the features as a pair, `(x, x)`.",
    apis=["torch_geometric.nn.GATConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0"},
    fix="pyg-team/pytorch_geometric#8397, in 2.5.0",
    clean={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def weights(cell, as_pair):
    """With the destination's 9, the scores of -1 and -2 are positive, and stay 1 apart. Without it they are scaled."""
    conv = cell.place(GATConv((1, 1), 1, add_self_loops=False))
    for name, parameter in conv.named_parameters():
        torch.nn.init.constant_(parameter, 9 if name == "lin_dst.weight" else 1)
    x = cell.tensor([[-1], [-2], [1]])
    return conv((x, x) if as_pair else x, cell.ids([[0, 1], [2, 2]]), return_attention_weights=True)[1][1]


@BUG.xfail
def test_reported(cell):
    assert_close(weights(cell, as_pair=False), [[0.7310586], [0.2689414]], cell)


def test_workaround(cell):
    assert_close(weights(cell, as_pair=True), [[0.7310586], [0.2689414]], cell)

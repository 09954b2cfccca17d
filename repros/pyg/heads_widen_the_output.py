"""The layer after a `GATConv` with several heads gets more features than it expects.

The heads' outputs are joined, so the width is `heads * out_channels`.
"""

from torch_geometric.nn import GATConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#2084",
    related=["pyg-team/pytorch_geometric#4605"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"mat1 and mat2 shapes cannot be multiplied|mat1 dim 1 must match mat2 dim 0|size mismatch, m1: ",
            through=["gat_conv", "gatv2_conv", "transformer_conv"],
            guess=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround="Give the next layer `heads * out_channels` inputs, or pass `concat=False` to average the heads.",
    causes={
        "The heads are joined": "`in_channels == heads * out_channels` of the layer before",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def shape_after_two_layers(cell, width):
    x, edge_index = cell.tensor([[1], [3]]), cell.ids([[0, 1], [1, 0]])
    return GATConv(width, 1)(GATConv(1, 4, heads=2)(x, edge_index), edge_index).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_after_two_layers(cell, width=4), [2, 1])


def test_workaround(cell):
    assert_equal(shape_after_two_layers(cell, width=8), [2, 1])

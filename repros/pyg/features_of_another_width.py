"""A layer gets features of another width than it was made for.

In "(AxB and CxD)", B is the width that arrived and C is the width that the layer expects.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5260",
    related=["pyg-team/pytorch_geometric#6761", "pyg-team/pytorch_geometric#2084"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"mat1 and mat2 shapes cannot be multiplied|mat1 dim 1 must match mat2 dim 0|size mismatch, m1: ",
            through=["linear", "matmul", "mm", "addmm"],
            on={"torch-geometric": ""},
        )
    ],
    workaround="Make each layer's `in_channels` the width of its input, or pass `-1` to have it inferred.",
    causes={
        "The first layer does not fit the data": "`in_channels == data.num_node_features`",
        "An attention layer before it joins its heads": "`in_channels == heads * out_channels` of that layer",
        "`x` has one dimension, or is transposed": "`x.shape == (num_nodes, in_channels)`",
        "The edge features do not fit": "`edge_dim == edge_attr.size(1)`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def convolved(in_channels, cell):
    conv = on_pyg.with_unit_weights(GCNConv(in_channels, 1), cell)
    return conv(cell.tensor([[1, 0], [3, 0]]), cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(3, cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved(2, cell), [[2], [2]], cell)

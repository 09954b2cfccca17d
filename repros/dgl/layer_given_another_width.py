"""A layer gets features of another width than it was made for.

In "(AxB and CxD)", B is the width that arrived and C is the width that the layer expects.
"""

import dgl
from dgl.nn.pytorch import GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="THUDM/GraphMAE#51",
    related=["dmlc/dgl#1887"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"mat1 and mat2 shapes cannot be multiplied|mat1 dim 1 must match mat2 dim 0|size mismatch, m1: ",
            through=["linear", "matmul", "mm", "addmm"],
            on={"dgl": ""},
        )
    ],
    workaround="Make each layer's `in_feats` the width of its input.",
    causes={
        "The first layer does not fit the data": "`in_feats == features.shape[1]`",
        "`GATConv` before it returns `[nodes, heads, features]`": (
            "its output goes through `flatten(1)`, and `in_feats == heads * out_feats`"
        ),
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def shape_after(conv, cell):
    return conv(dgl.graph(([0, 1], [1, 0])), cell.tensor([[1, 2], [3, 4]])).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_after(GraphConv(3, 1), cell), [2, 1])


def test_workaround(cell):
    assert_equal(shape_after(GraphConv(2, 1), cell), [2, 1])

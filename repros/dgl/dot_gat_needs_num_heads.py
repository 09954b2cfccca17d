"""`DotGatConv(in_feats, out_feats)` can no longer be built.

DGL 0.6 gave it several heads, and their number has no default. Its output gained a dimension for them.
"""

import dgl.nn.pytorch as nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2549",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"__init__\(\) missing 1 required positional argument: 'num_heads'",
            through=["DotGatConv"],
            on={"dgl": ">=0.6"},
        )
    ],
    workaround="Pass `num_heads=1`, and squeeze dimension 1 of the output.",
    apis=["dgl.nn.pytorch.DotGatConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.DotGatConv"],
    triggers=[Trigger("dgl.nn.DotGatConv", "not given(num_heads)")],
    only={"fp32": "Not computed: the constructor refuses.", "full": "Not computed: the constructor refuses."},
    confirmed={"dgl": "0.6.0 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3"},
)


def output(conv, cell):
    g = on_dgl.whole(Graph(2, [(0, 1), (1, 0)]), cell)
    return cell.place(conv)(g, g.ndata["x"])


@BUG.xfail
def test_reported(cell):
    assert_equal(output(nn.DotGatConv(2, 3), cell).shape, [2, 3], "the shape")


@needs("dgl.nn.pytorch.DotGatConv(num_heads)")
def test_workaround(cell):
    assert_equal(output(nn.DotGatConv(2, 3, num_heads=1), cell).squeeze(1).shape, [2, 3], "the shape")

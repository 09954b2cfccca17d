"""`APPNPConv` and `TWIRLSConv` fail on a dtype mismatch unless the features are float32.

They weigh the edges by a tensor of ones, which they make in torch's default dtype.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4829"],
    symptoms=[
        Raises("DGLError", r"doesn't match edge features' data type", on={"dgl": ">=1.0"}, cells=["fp16", "bf16"])
    ],
    workaround="Cast the features to float32 for the layer, or give APPNPConv an edge_weight of ones in their dtype.",
    apis=["dgl.nn.APPNPConv"],
    affects=[
        "dgl.nn.APPNPConv",
        "dgl.nn.pytorch.APPNPConv",
        "dgl.nn.pytorch.TWIRLSConv",
        "dgl.nn.pytorch.TWIRLSUnfoldingAndAttention",
    ],
    requires={"dgl": ">=1.0"},  # Before, a float32 normaliser promoted the features.
    only={"full": "APPNPConv does not take blocks."},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)


def check(cell, apply):
    g = on_dgl.whole(Graph(2, [(0, 1), (1, 0)], x=[[1, 2], [3, 0]]), cell)
    assert_close(apply(dgl.nn.APPNPConv(k=1, alpha=0.5), g, g.ndata["x"]), [[2, 1], [2, 1]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda conv, g, x: conv(g, x))


def test_workaround(cell):
    check(cell, lambda conv, g, x: conv(g, x.float()).to(x.dtype))

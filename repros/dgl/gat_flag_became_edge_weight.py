"""`conv(g, feat, True)` fails on `GATConv`, which takes the request for its attention for edge weights.

DGL 1.1 put `edge_weight` before `get_attention`, here and in `EGATConv`.
"""

from dgl.nn.pytorch import GATConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#5503",
    on_purpose=True,
    severity="low",
    symptoms=[Raises("AttributeError", r"'bool' object has no attribute 'tile'", on={"dgl": ">=1.1"})],
    workaround="Pass `get_attention` by keyword.",
    apis=["dgl.nn.GATConv.forward(get_attention)"],
    related=["dmlc/dgl#5539"],
    affects=["dgl.nn.GATConv", "dgl.nn.EGATConv"],
    triggers=[
        Trigger("dgl.nn.GATConv", "call.arg3 in (True, False)", on_upgrade=True),
        Trigger("dgl.nn.EGATConv", "call.arg4 in (True, False)", on_upgrade=True),
    ],
    only={
        "fp32": "Not computed: the argument goes to another parameter.",
        "full": "Not computed: the argument goes to another parameter.",
    },
    confirmed={"dgl": "1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0 0.9.0 0.9.1 1.0.4"},
)


GRAPH = Graph(2, [(0, 1), (1, 0)])


@BUG.xfail
def test_reported(cell):
    conv, g = GATConv(2, 2, num_heads=1).to(cell.device), on_dgl.whole(GRAPH, cell)
    _, attention = conv(g, g.ndata["x"], True)
    assert_close(attention.flatten(), [1, 1], cell)


def test_workaround(cell):
    conv, g = GATConv(2, 2, num_heads=1).to(cell.device), on_dgl.whole(GRAPH, cell)
    _, attention = conv(g, g.ndata["x"], get_attention=True)
    assert_close(attention.flatten(), [1, 1], cell)

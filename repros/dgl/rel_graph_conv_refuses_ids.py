"""`RelGraphConv` fails on node ids in place of features, which a first layer on a graph without features was given.

It used to look each id up in its weights, as if it were one-hot. The layer that DGL 0.8 rewrote only multiplies.
"""

import torch
from dgl.nn.pytorch import RelGraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#3742",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "ValueError",
            r"not enough values to unpack \(expected 2, got 1\)",
            through=["gather_mm"],
            on={"dgl": ">=0.8"},
        )
    ],
    workaround="Put a `torch.nn.Embedding` before the layer, or give it one-hot rows for the same numbers.",
    apis=["dgl.nn.pytorch.RelGraphConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.RelGraphConv"],
    triggers=[Trigger("dgl.nn.RelGraphConv", data="its features are node ids", on_upgrade=True)],
    only={
        "fp32": "No floats: its input is ids.",
        "full": "Not computed: the ids are refused before any message is passed.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


GRAPH = Graph(3, [(0, 1), (2, 1)])


def check(features, cell):
    conv = RelGraphConv(3, 1, 2, bias=False, self_loop=False)
    torch.nn.init.ones_(*conv.parameters())
    g = on_dgl.structure(GRAPH, cell.device)
    assert_close(cell.place(conv)(g, features, cell.ids([0, 1])).flatten(), GRAPH.in_degrees, cell)


@BUG.xfail
def test_reported(cell):
    check(cell.ids(GRAPH.nodes), cell)


def test_workaround(cell):
    check(torch.eye(3, device=cell.device), cell)

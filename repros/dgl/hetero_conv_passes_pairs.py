"""A module of your own in `HeteroGraphConv` fails on a tuple where it expects a tensor.

Since DGL 0.6 each module gets the features of both sides, on a whole graph as it always did on a block.
"""

import torch
from dgl.nn.pytorch import HeteroGraphConv
from dgl.utils import expand_as_pair

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2578",
    on_purpose=True,
    severity="low",
    symptoms=[Raises("AttributeError", r"'tuple' object has no attribute", through=["hetero"], on={"dgl": ">=0.6"})],
    workaround="Begin the module with `src, dst = dgl.utils.expand_as_pair(feat, g)`.",
    apis=["dgl.nn.pytorch.HeteroGraphConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.HeteroGraphConv"],
    triggers=[
        Trigger("dgl.nn.HeteroGraphConv", data="it holds a module of your own that takes one tensor", on_upgrade=True)
    ],
    only={
        "fp32": "Not computed: the module fails on the type of its argument.",
        "full": "Whole graph: on a block it always got a pair.",
    },
    confirmed={"dgl": "0.6.0 0.9.0 0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3"},
)


GRAPH = HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 1)]}, x={"a": [[-1], [2]]})


class Rectify(torch.nn.Module):
    def forward(self, g, feat):
        return feat.relu()


class RectifyEither(torch.nn.Module):
    def forward(self, g, feat):
        _, dst = expand_as_pair(feat, g)
        return dst.relu()


def check(module, cell):
    g = on_dgl.whole(GRAPH, cell)
    assert_close(HeteroGraphConv({"r": module})(g, {"a": g.ndata["x"]}), {"a": [[0], [2]]}, cell)


@BUG.xfail
def test_reported(cell):
    check(Rectify(), cell)


def test_workaround(cell):
    check(RectifyEither(), cell)

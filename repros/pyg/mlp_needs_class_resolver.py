"""Building an `MLP`, a `DMoNPooling` or a model such as `GCN` fails on a missing `class_resolver`.

PyG 2.0.4 looks activations up with that package, and does not depend on it.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "ModuleNotFoundError",
            r"No module named 'class_resolver'",
            on={"torch-geometric": "==2.0.4"},
            without=["class-resolver"],
        )
    ],
    everywhere=True,
    workaround="Install class-resolver, or stack PyG's `Linear` layers yourself.",
    apis=["torch_geometric.nn.MLP"],
    fix="PyG 2.1.0",
    confirmed={"torch-geometric": "2.0.4"},
    clean={"torch-geometric": "2.0.3 2.1.0.post1 2.3.1 2.6.1"},
    only={
        "fp32": "Not computed: the constructor fails, before it has weights to cast.",
        "full": "Not computed: the constructor fails, before any graph is seen.",
    },
    severity="low",
)


def check(layers, cell):
    assert_close(on_pyg.with_unit_weights(layers, cell)(cell.tensor([[2]])), [[2]], cell)


@BUG.xfail
def test_reported(cell):
    check(nn.MLP([1, 1]), cell)


def test_workaround(cell):
    check(torch.nn.Sequential(nn.Linear(1, 1)), cell)

"""Building a `Sequential` fails, because `sequential.jinja` is not installed.

The package of PyG 2.1.0 leaves its templates out. 2.1.0.post1 has them, and a range cannot tell the two apart.
"""

import random

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#5249",
    symptoms=[
        Raises(
            "FileNotFoundError",
            r"torch_geometric.nn.*\.jinja",
            on={"torch-geometric": "==2.1.0"},
            machine="whether the package is 2.1.0 or its post-release",
        )
    ],
    everywhere=True,
    workaround="Install 2.1.0.post1, or chain the layers in a `forward` of your own.",
    apis=["torch_geometric.nn.Sequential"],
    fix="pyg-team/pytorch_geometric#5256, in 2.1.0.post1",
    confirmed={"torch-geometric": "2.1.0"},
    clean={"torch-geometric": "2.0.2 2.6.1"},
    only={
        "fp32": "Not computed: the constructor fails, on a missing file.",
        "full": "Not computed: the constructor fails, before any graph is seen.",
    },
    severity="low",
)


@BUG.xfail
def test_reported(cell):
    random.seed(__name__)  # The usual seed would meet `sequential_reuses_forward`.
    assert_close(nn.Sequential("x", [(torch.nn.ReLU(), "x -> x")])(cell.tensor([-1, 2])), [0, 2], cell)


def test_workaround(cell):
    assert_close(torch.nn.ReLU()(cell.tensor([-1, 2])), [0, 2], cell)

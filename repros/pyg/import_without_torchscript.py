"""`import torch_geometric` fails on torch 2.16, which has no `torch.jit.script`.

PyG scripts a few classes while it is imported. The report is on the deprecation warning that this gave before the
function was removed.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="pyg-team/pytorch_geometric#10697",
    related=["pyg-team/pytorch_geometric#10811"],
    breaks_import="torch-geometric",
    symptoms=[
        Raises(
            "AttributeError",
            r"'torch\.jit' has no attribute 'script'",
            on={"torch-geometric": ">=2.4", "torch": ">=2.16"},
        )
    ],
    warns=[r"torch\.jit\.script\W* is deprecated"],
    workaround="Install torch 2.15 or older.",
    requires={"torch-geometric": ""},
    confirmed={"torch-geometric": "2.4.0 2.8.1", "torch": "2.16.0"},
    clean={"torch-geometric": "2.3.1", "torch": "2.15.0"},
    severity="low",
    only={
        "cpu": "Not computed: the import fails before any device is used.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails, so there is no loader.",
    },
)


def degrees_after_import():
    from torch_geometric.utils import degree

    return degree(torch.tensor([0, 1, 1]))


@BUG.xfail
def test_reported(cell):
    assert_equal(degrees_after_import(), [1, 2])


@needs("torch.jit.script")
def test_workaround(cell):
    assert_equal(degrees_after_import(), [1, 2])

"""Importing torch-sparse or torch-scatter fails with `undefined symbol`.

Each is compiled against one build of torch, and its version does not say which. So no range predicts this fault: the
error is known wherever it shows, and an import that works is not a fix. PyG 2.3 and later turn the error into a
warning, and go on as if the package were not installed.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="rusty1s/pytorch_sparse#250",
    related=["rusty1s/pytorch_sparse#104", "rusty1s/pytorch_sparse#375", "rusty1s/pytorch_sparse#395"],
    pitfall=True,
    breaks_import="torch-sparse",
    symptoms=[
        Raises("OSError", r"torch_(sparse|scatter)/\w+\.so: undefined symbol", on={"torch-scatter": ""}),
        # From 2.9 on, torch says only this, and keeps the loader's own words in the exception's cause.
        Raises("OSError", r"Could not load this library: .*torch_(sparse|scatter)/", on={"torch-scatter": ""}),
    ],
    workaround="Reinstall both from builds for this very torch, or do without them: torch.sparse.mm does the product.",
    requires={"torch-sparse": ""},
    confirmed={"torch-sparse": "0.6.18"},
    severity="low",
    only={
        "cpu": "Not computed: the library fails to load before any device is used.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails, and the sampler is in the same library.",
    },
)

EDGES, WEIGHTS, FEATURES = [[0, 1], [1, 0]], [1, 2], [[3], [4]]


@BUG.xfail
def test_reported(cell):
    import torch_sparse

    assert_equal(torch_sparse.spmm(cell.ids(EDGES), cell.tensor(WEIGHTS), 2, 2, cell.tensor(FEATURES)), [[4], [6]])


def test_workaround(cell):
    adjacency = torch.sparse_coo_tensor(cell.ids(EDGES), cell.tensor(WEIGHTS), (2, 2))
    assert_equal(torch.sparse.mm(adjacency, cell.tensor(FEATURES)), [[4], [6]])

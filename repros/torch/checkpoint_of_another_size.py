"""A saved weight has another shape than the model's.

The message gives both shapes for each key.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="instadeepai/LightMHC#5",
    related=["garyzhao/SemGCN#1"],
    mistake=True,
    symptoms=[Raises("RuntimeError", r"size mismatch for [\w.]+: copying a param", guess=True, on={"torch": ""})],
    workaround="Build the model with the sizes that it was trained with. To reuse the rest on other data, drop "
    "those keys and pass `strict=False`.",
    causes={
        "The model was built with other sizes": "hidden width, heads and layers are those of the training run",
        "The data has other features or classes": "the dataset is the one that it was trained on",
        "A release changed the layer": "it loads under the release that saved it",
    },
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)


def loaded(in_features, cell):
    layer = torch.nn.Linear(in_features, 1, bias=False)
    layer.load_state_dict({"weight": cell.tensor([[1, 2]])})
    return layer.weight


@BUG.xfail
def test_reported(cell):
    assert_equal(loaded(3, cell), [[1, 2]])


def test_workaround(cell):
    assert_equal(loaded(2, cell), [[1, 2]])

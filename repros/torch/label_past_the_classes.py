"""A label is not one of the classes that the model scores.

With C outputs, labels have to run from 0 to C - 1.
"""

import torch.nn.functional as F

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#1212",
    mistake=True,
    symptoms=[
        Raises("IndexError", r"Target -?\d+ is out of bounds", on={"torch": ""}),
        Raises("RuntimeError", r"cur_target >= 0 && cur_target < n_classes", on={"torch": ""}),
    ],
    workaround="Number the classes from 0, and give the last layer `int(y.max()) + 1` outputs. Mask out nodes whose "
    "label is -1.",
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)

SCORES = [[-1, -2], [-3, -4]]


@BUG.xfail
def test_reported(cell):
    assert_close(F.nll_loss(cell.tensor(SCORES), cell.ids([1, 2])), 2.5, cell)


def test_workaround(cell):
    assert_close(F.nll_loss(cell.tensor(SCORES), cell.ids([1, 2]) - 1), 2.5, cell)

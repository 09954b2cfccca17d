"""A classification loss gets class labels that are not int64.

Labels from pandas or `torch.Tensor(...)` are floats, and those from NumPy on Windows are int32.
"""

import torch.nn.functional as F

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="bethgelab/foolbox#647",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"[Ee]xpected (object of )?scalar type Long but (found|got scalar type) (Float|Double|Int)"
            r"|\"nll_loss\w+\" not implemented for '(Float|Double|Int)'|expected target dtype to be Long",
            through=["nll_loss", "cross_entropy"],
            on={"torch": ""},
        )
    ],
    workaround="Call `y.long()`. Probabilities in place of labels need `cross_entropy`, from torch 1.10 on.",
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)

SCORES = [[-1, -2], [-3, -4]]


@BUG.xfail
def test_reported(cell):
    assert_close(F.nll_loss(cell.tensor(SCORES), cell.tensor([0, 1])), 2.5, cell)


def test_workaround(cell):
    assert_close(F.nll_loss(cell.tensor(SCORES), cell.tensor([0, 1]).long()), 2.5, cell)

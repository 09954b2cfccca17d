"""An embedding gets floats for its ids.

It looks up categories, such as atom types, and so takes only integers.
"""

import torch.nn.functional as F

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="microsoft/Graphormer#37",
    related=["dmlc/dgl#672"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"Expected tensor for argument #1 'indices' to have (one of the following )?scalar types?:? Long",
            through=["embedding"],
            on={"torch": ""},
        )
    ],
    workaround="Call `.long()` on categories. Put measurements through a `Linear` instead.",
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)

TABLE = [[5], [7]]


@BUG.xfail
def test_reported(cell):
    assert_equal(F.embedding(cell.tensor([1]), cell.tensor(TABLE)), [[7]])


def test_workaround(cell):
    assert_equal(F.embedding(cell.tensor([1]).long(), cell.tensor(TABLE)), [[7]])

"""An id is past the end of an embedding's table.

The table needs a row for every id up to the largest, and not just as many rows as there are distinct ids.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="snap-stanford/ogb#479",
    mistake=True,
    symptoms=[
        Raises(
            ["IndexError", "RuntimeError"],
            r"index out of range( in self|:| at )",
            through=["embedding"],
            on={"torch": ""},
        )
    ],
    workaround="Make the table `int(ids.max()) + 1` rows long, or number the ids from 0. OGB's encoders fit only "
    "OGB's own features.",
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)

IDS = [0, 7]


def shape_after(rows, cell):
    return torch.nn.Embedding(rows, 4)(cell.ids(IDS)).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_after(len(IDS), cell), [2, 4])


def test_workaround(cell):
    assert_equal(shape_after(max(IDS) + 1, cell), [2, 4])

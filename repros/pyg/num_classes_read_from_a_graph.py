"""`data.num_classes` does not exist.

The number of classes is a property of the dataset, and not of one of its graphs.
"""

from torch_geometric.data import Data

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="snap-stanford/ogb#337",
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"'(GlobalStorage|Data)' object has no attribute 'num_classes'",
            on={"torch-geometric": ""},
        )
    ],
    workaround="Read `dataset.num_classes`, or work it out: `int(data.y.max()) + 1`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(Data(y=cell.ids([0, 2])).num_classes, 3)


def test_workaround(cell):
    assert_equal(int(Data(y=cell.ids([0, 2])).y.max()) + 1, 3)

"""`group_cat` joins rows whatever `dim` says, so it fails or mixes up the wrong axis.

The argument is never read.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#9766",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.6,<2.7"}),
        Raises(
            "Exception",
            r"Sizes of tensors must match|out of bounds for dimension 0",
            on={"torch-geometric": ">=2.6,<2.7"},
        ),
    ],
    workaround="Transpose the tensors, and join them along dimension 0.",
    apis=["torch_geometric.utils.group_cat"],
    fix="pyg-team/pytorch_geometric#9766, in 2.7.0",
    only={"fp32": "Values are only moved.", "full": "It takes no graph."},
    confirmed={"torch-geometric": "2.6.1"},
    clean={"torch-geometric": "2.7.0 2.8.1"},
)


def joined(cell, first, second, dim):
    return utils.group_cat([cell.tensor(first), cell.tensor(second)], [cell.ids([1]), cell.ids([0])], dim)


@BUG.xfail
def test_reported(cell):
    assert_equal(joined(cell, [[1], [2]], [[3], [4]], 1), [[3, 1], [4, 2]])


def test_workaround(cell):
    assert_equal(joined(cell, [[1, 2]], [[3, 4]], 0).t(), [[3, 1], [4, 2]])

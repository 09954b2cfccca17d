"""`utils.cumsum(x, dim=-1)` fails.

The shape is built by slicing at `dim + 1`, which for -1 repeats every dimension.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10800",
    symptoms=[
        Raises("RuntimeError", r"start \(1\) \+ length \(\d+\) exceeds dimension size", on={"torch-geometric": ">=2.4"})
    ],
    workaround="Pass `dim` as a number that is not negative.",
    apis=["torch_geometric.utils.cumsum"],
    only={"fp32": "Ids are summed.", "full": "It takes no graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(utils.cumsum(cell.ids([2, 4, 1]), dim=-1), [0, 2, 6, 7])


def test_workaround(cell):
    assert_equal(utils.cumsum(cell.ids([2, 4, 1]), dim=0), [0, 2, 6, 7])

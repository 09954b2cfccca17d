"""`group_argsort` gives ranks outside their group, even negative ones, if all scores are equal.

It scales the scores by their range, which is then 0, and the NaNs swallow the offsets that keep groups apart.
"""

from torch_geometric import utils

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10799",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Rank the scores first, with `argsort(stable=True).argsort()`.",
    apis=["torch_geometric.utils.group_argsort"],
    only={"fp32": "Rounding changes a rank.", "full": "It takes no graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def ranks(scores, cell):
    return utils.group_argsort(scores, cell.ids([1, 0, 1, 0]), stable=True)


@BUG.xfail
def test_reported(cell):
    assert_equal(ranks(cell.tensor([5, 5, 5, 5]), cell), [0, 0, 1, 1])


def test_workaround(cell):
    assert_equal(ranks(cell.tensor([5, 5, 5, 5]).sort(stable=True)[1].argsort(), cell), [0, 0, 1, 1])

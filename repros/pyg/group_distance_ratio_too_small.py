"""`DiffGroupNorm.group_distance_ratio` is too small for more than two classes.

Its formula adds up the mean distance of every pair of classes. The code adds one mean for each class, to all the other
nodes at once, which is about C - 1 times less.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Add up the mean distances of the pairs of classes yourself.",
    apis=["torch_geometric.nn.DiffGroupNorm.group_distance_ratio"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    only={"full": "No graph: it measures rows by their classes, and takes no edges."},
    triggers=[Trigger("torch_geometric.nn.DiffGroupNorm.group_distance_ratio", data="there are more than two classes")],
)


# The classes' means lie 10, 10 and 20 apart, and the mean distance within each is 1. So the ratio is 2 * 40 / 4.
POINTS, CLASSES = [[0], [2], [10], [12], [20], [22]], [0, 0, 1, 1, 2, 2]


@BUG.xfail
def test_reported(cell):
    assert_close([nn.DiffGroupNorm.group_distance_ratio(cell.tensor(POINTS), cell.ids(CLASSES), eps=0)], [20], cell)


def test_workaround(cell):
    classes = cell.tensor(POINTS).chunk(3)
    means = torch.stack([torch.cdist(a, b).mean() for a in classes for b in classes]).view(3, 3)
    assert_close(((means.sum() - means.trace()) / 4 / means.diag().mean()).view(1), [20], cell)

"""`NormalizeFeatures` leaves a row as it is if its sum is below 1, though it promises rows that sum to 1.

To avoid dividing by zero, it raises every sum to at least 1.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import NormalizeFeatures

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Use `torch.nn.functional.normalize(x, p=1)`.",
    apis=["torch_geometric.transforms.NormalizeFeatures"],
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

ROWS = [[0, 0.1, 0.3], [0, 1, 3]]
RIGHT = [[0, 0.25, 0.75], [0, 0.25, 0.75]]


@BUG.xfail
def test_reported(cell):
    assert_close(NormalizeFeatures()(Data(x=cell.tensor(ROWS))).x, RIGHT, cell)


def test_workaround(cell):
    assert_close(torch.nn.functional.normalize(cell.tensor(ROWS), p=1), RIGHT, cell)

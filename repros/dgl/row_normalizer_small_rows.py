"""`RowFeatNormalizer` leaves a row as it is if its sum is below 1, though its formula divides every row by its sum.

To avoid dividing by 0, it clamps the sums at 1.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8.2"})],
    workaround="Use torch.nn.functional.normalize(x, p=1).",
    apis=["dgl.transforms.RowFeatNormalizer"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(1, [], x=[[0.125, 0.375]])


@BUG.xfail
def test_reported(cell):
    g = dgl.transforms.RowFeatNormalizer(node_feat_names=["x"])(on_dgl.whole(REPORTED, cell))
    assert_close(g.ndata["x"], [[0.25, 0.75]], cell)


def test_workaround(cell):
    assert_close(torch.nn.functional.normalize(cell.tensor(REPORTED.x), p=1), [[0.25, 0.75]], cell)

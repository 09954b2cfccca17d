"""`NormalizeFeatures` gives other rows unless the smallest of all features is 0.

Since PyG 2.0.4 it subtracts that minimum before it divides each row by its sum.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import NormalizeFeatures

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#3806",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0.4"})],
    workaround="For the old numbers, divide yourself: `x / x.sum(-1, keepdim=True).clamp(min=1)`.",
    apis=["torch_geometric.transforms.NormalizeFeatures"],
    triggers=[
        Trigger("torch_geometric.transforms.NormalizeFeatures", data="the smallest feature is not 0", on_upgrade=True)
    ],
    only={"full": "No graph: it reads only the features."},
    confirmed={"torch-geometric": "2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3"},
)


ROWS, SHARES = [[1, 3], [2, 2]], [[0.25, 0.75], [0.5, 0.5]]


@BUG.xfail
def test_reported(cell):
    assert_close(NormalizeFeatures()(Data(x=cell.tensor(ROWS))).x, SHARES, cell)


def test_workaround(cell):
    x = cell.tensor(ROWS)
    assert_close(x / x.sum(-1, keepdim=True).clamp(min=1), SHARES, cell)

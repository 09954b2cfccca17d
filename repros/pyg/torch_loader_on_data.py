"""torch's `DataLoader` cannot batch PyG's graphs.

PyG has a loader of the same name, which joins the graphs of a batch into one.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Xi-yuanWang/GLASS#3",
    related=["graphnet-team/graphnet#685"],
    mistake=True,
    symptoms=[
        Raises(
            "TypeError",
            r"batch must contain tensors.*found <class '(torch_geometric\.|abc\.\w*Batch)",
            on={"torch-geometric": ""},
        )
    ],
    workaround="Import it from PyG: `from torch_geometric.loader import DataLoader`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def first_batch(loader, cell):
    return next(iter(loader([Data(x=cell.tensor([[1]])), Data(x=cell.tensor([[3]]))], batch_size=2))).x


@BUG.xfail
def test_reported(cell):
    assert_equal(first_batch(torch.utils.data.DataLoader, cell), [[1], [3]])


def test_workaround(cell):
    assert_equal(first_batch(DataLoader, cell), [[1], [3]])

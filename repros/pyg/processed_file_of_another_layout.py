"""`self.data, self.slices = torch.load(...)` has too many values to unpack, or too few.

The dataset's `processed` folder was written by another release of PyG or by `InMemoryDataset.save`, which stores more
than those two.
"""

import tempfile

import torch
from torch_geometric.data import Data, InMemoryDataset

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#9414",
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"(too many|not enough) values to unpack",
            through=["processed_paths"],
            in_own_code=True,
            on={"torch-geometric": ">=2.5"},
        ),
        Raises(
            "ValueError",
            r"(too many|not enough) values to unpack",
            through=["slices"],
            in_own_code=True,
            guess=True,
            on={"torch-geometric": ">=2.5"},
        ),
    ],
    workaround="Delete the `processed` folder, so that it is made again. Read what `self.save` wrote with `self.load`.",
    requires={"torch-geometric": ">=2.5"},
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
)


def load_by_hand(dataset, path):
    dataset.data, dataset.slices = torch.load(path, weights_only=False)


def reloaded(load, cell):
    dataset = InMemoryDataset()
    with tempfile.TemporaryDirectory() as folder:
        dataset.save([Data(x=cell.tensor([[1]])), Data(x=cell.tensor([[3]]))], f"{folder}/data.pt")
        load(dataset, f"{folder}/data.pt")
    return dataset[1].x


@BUG.xfail
def test_reported(cell):
    assert_equal(reloaded(load_by_hand, cell), [[3]])


def test_workaround(cell):
    assert_equal(reloaded(InMemoryDataset.load, cell), [[3]])

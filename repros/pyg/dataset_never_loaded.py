"""An `InMemoryDataset` of your own has one item, and reading it fails.

`process` only writes the file. The constructor has to load it, or the dataset holds nothing.
"""

import torch
from torch_geometric.data import Data, InMemoryDataset

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#9165",
    related=["pyg-team/pytorch_geometric#706"],
    mistake=True,
    symptoms=[
        Raises(
            ["AttributeError", "TypeError"],
            r"'NoneType' object (has no attribute|is not subscriptable)"
            r"|object has no attribute 'num_(classes|features|node_features)'",
            through=["in_memory_dataset"],
            guess=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround="End `__init__` with `self.load(self.processed_paths[0])`. Before PyG 2.4, set `self.data, "
    "self.slices` from `torch.load`.",
    causes={
        "The constructor loads nothing": "`len(dataset)` is the number of graphs, and not 1",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


class Empty(InMemoryDataset):
    pass


class Loaded(InMemoryDataset):
    def __init__(self):
        super().__init__()
        self.data, self.slices = self.collate([Data(y=torch.tensor([0])), Data(y=torch.tensor([1]))])


@BUG.xfail
def test_reported(cell):
    assert_equal(Empty().num_classes, 2)


def test_workaround(cell):
    assert_equal(Loaded().num_classes, 2)

"""`self.processed_paths[0]` is out of range in a dataset of your own.

The paths are made from `processed_file_names`, which returns an empty list.
"""

import tempfile
from pathlib import Path

from torch_geometric.data import InMemoryDataset

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#1193",
    mistake=True,
    symptoms=[
        Raises(
            "IndexError",
            r"list index out of range",
            through=["processed_paths"],
            in_own_code=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround='Return a name from it, such as `["data.pt"]`.',
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def name_of_file(names):
    class Graphs(InMemoryDataset):
        processed_file_names = names

    with tempfile.TemporaryDirectory() as root:
        return Path(Graphs(root).processed_paths[0]).name


@BUG.xfail
def test_reported(cell):
    assert_equal(name_of_file([]), "data.pt")


def test_workaround(cell):
    assert_equal(name_of_file(["data.pt"]), "data.pt")

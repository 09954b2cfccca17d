"""A `Dataset` of your own that defines `__len__` and `__getitem__`, as torch's do, can no longer be built.

PyG 2.3 made `len` and `get` abstract, and a release of 2.5 took that back.
"""

from torch_geometric.data import Data, Dataset

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#6747",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"Can't instantiate abstract class .* abstract methods? '?(get|len)\b",
            on={"torch-geometric": ">=2.3,<2.5.1"},
        )
    ],
    workaround="Name the two methods `len` and `get`.",
    apis=["torch_geometric.data.Dataset"],
    fix="pyg-team/pytorch_geometric#8999, in 2.5.1",
    triggers=[
        Trigger("torch_geometric.data.Dataset", "defines('__getitem__') and not (defines('len') and defines('get'))")
    ],
    only={"fp32": "Not computed: the dataset cannot be built.", "full": "Not computed: the dataset cannot be built."},
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.0"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.5.1 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    class Numbered(Dataset):
        def __len__(self):
            return 2

        def __getitem__(self, index):
            return Data(x=cell.tensor([[index]]))

    assert_equal([len(Numbered()), Numbered()[1].x], [2, [[1]]])


def test_workaround(cell):
    class Numbered(Dataset):
        def len(self):
            return 2

        def get(self, index):
            return Data(x=cell.tensor([[index]]))

    assert_equal([len(Numbered()), Numbered()[1].x], [2, [[1]]])

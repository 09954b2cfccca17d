"""The graph does not hold the attribute that the code reads.

`GlobalStorage`, `NodeStorage` and `EdgeStorage` are where a `Data` or a `HeteroData` keeps its attributes.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import RandomNodeSplit

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#3134",
    related=["pyg-team/pytorch_geometric#7586", "pyg-team/pytorch_geometric#4465"],
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"'(Global|Node|Edge|Base)Storage' object has no attribute '(?!num_classes')\w+'"
            r"|'HeteroData(Batch)?' has no attribute '\w+'",
            on={"torch-geometric": ">=2.0"},
        )
    ],
    workaround="`print(data)` shows what it holds. Set the attribute, or apply the transform that does, such as "
    "`RandomNodeSplit` for the masks.",
    causes={
        "The dataset comes without it, as many do without masks": "it is in `print(data)`",
        "A `pre_transform` was added after the first run": "it is there once the `processed` folder is deleted",
        "It was set to `None`, which deletes it": "it is read with `getattr(data, name, None)`",
        "A graph is passed where a tensor is expected": "layers get `data.x`, and not `data`",
        "It belongs to one type of a `HeteroData`": "it is read as `data[type].name`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def training_nodes(transform, cell):
    data = transform(Data(x=cell.tensor([[1], [2], [3]]), y=cell.ids([0, 1, 0])))
    return data.train_mask.sum()


@BUG.xfail
def test_reported(cell):
    assert_equal(training_nodes(lambda data: data, cell), 1)


def test_workaround(cell):
    assert_equal(training_nodes(RandomNodeSplit(num_val=1, num_test=1), cell), 1)

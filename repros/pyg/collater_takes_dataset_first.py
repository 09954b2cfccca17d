"""`Collater(follow_batch, exclude_keys)` silently follows the wrong attributes and excludes none, and fails by keyword.

PyG 2.4 put `dataset` before both.
"""

from torch_geometric.data import Batch, Data
from torch_geometric.loader.dataloader import Collater

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#8088",
    on_purpose=True,
    severity="medium",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.4"}),
        Raises(
            "TypeError",
            r"__init__\(\) missing 1 required positional argument: 'dataset'",
            through=["Collater"],
            label="keywords",
            on={"torch-geometric": ">=2.4"},
        ),
    ],
    workaround="Pass the dataset first. `Batch.from_data_list` takes the same two lists on every release.",
    apis=["torch_geometric.loader.dataloader.Collater"],
    triggers=[
        Trigger(
            "torch_geometric.loader.dataloader.Collater",
            "given(arg2) and not given(arg3)",
            data="the arguments are `follow_batch` and `exclude_keys`, and not both empty",
            on_upgrade=True,
        ),
        Trigger(
            "torch_geometric.loader.dataloader.Collater", "not given(arg1) and not given(dataset)", label="keywords"
        ),
    ],
    only={
        "fp32": "No floats: only the names of the attributes are read.",
        "full": "Whole graph: it batches whole graphs.",
    },
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)


def graphs(cell):
    return [Data(x=cell.tensor([[1]]), y=cell.ids([0])) for _ in range(2)]


def check(batch):
    assert_equal(["x_batch" in batch, "y" in batch], [True, False], "whether the batch has `x_batch` and `y`")


@BUG.xfail
def test_reported(cell):
    check(Collater(["x"], ["y"])(graphs(cell)))


@BUG.xfail("keywords")
def test_by_keyword(cell):
    check(Collater(follow_batch=["x"], exclude_keys=["y"])(graphs(cell)))


def test_workaround(cell):
    check(Batch.from_data_list(graphs(cell), ["x"], ["y"]))

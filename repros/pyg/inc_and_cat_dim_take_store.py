"""Batching fails on a `Data` subclass whose `__inc__` or `__cat_dim__` takes only a key and a value.

Since PyG 2.0 both are also given the store that holds the attribute.
"""

from torch_geometric.data import Batch, Data

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#3068",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"__(inc|cat_dim)__\(\) takes 3 positional arguments but 4 were given",
            through=["collate"],
            on={"torch-geometric": ">=2.0"},
        )
    ],
    workaround="Add `*args, **kwargs` to the method, and pass them on to `super()`.",
    apis=["torch_geometric.data.Data", "torch_geometric.data.Batch"],
    triggers=[Trigger("torch_geometric.data.Data", "accepts('__inc__') < 3 or accepts('__cat_dim__') < 3")],
    only={
        "fp32": "No floats: it is about how ids are joined.",
        "full": "Whole graph: the graphs are of the user's own class, batched whole.",
    },
    confirmed={
        "torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"
    },
    clean={"torch-geometric": "1.7.2"},
)


def batched_roots(kind, cell):
    graphs = [kind(x=cell.tensor([[1], [2]]), root=cell.ids([1])) for _ in range(2)]
    return Batch.from_data_list(graphs).root


@BUG.xfail
def test_reported(cell):
    class Rooted(Data):
        def __inc__(self, key, value):
            return self.num_nodes if key == "root" else 0

    assert_equal(batched_roots(Rooted, cell), [1, 3])


@BUG.xfail
def test_cat_dim(cell):
    class Rooted(Data):
        def __cat_dim__(self, key, value):
            return None if key == "root" else 0

    assert_equal(batched_roots(Rooted, cell), [[1], [1]])


def test_workaround(cell):
    class Rooted(Data):
        def __inc__(self, key, value, *args, **kwargs):
            return self.num_nodes if key == "root" else 0

    assert_equal(batched_roots(Rooted, cell), [1, 3])

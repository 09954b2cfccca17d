"""A `Batch` cannot be pickled, so it cannot be saved or come from a loader's worker.

Its class is made anew for each batch, under a name that leads to another class.
"""

import pickle

from torch_geometric.data import Batch, Data

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#3248"],
    symptoms=[Raises("PicklingError", r"not the same object as .*\.Batch", on={"torch-geometric": "==2.0.0"})],
    workaround="Pickle `to_data_list()`, and batch the graphs again.",
    apis=["torch_geometric.data.Batch.from_data_list"],
    fix="PyG 2.0.1",
    confirmed={"torch-geometric": "2.0.0"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.6.1"},
    only={"fp32": "Nothing is computed.", "full": "A Batch joins whole graphs."},
)


def two_graphs(cell):
    return Batch.from_data_list([Data(x=cell.tensor([1])), Data(x=cell.tensor([2]))])


@BUG.xfail
def test_reported(cell):
    assert_equal(pickle.loads(pickle.dumps(two_graphs(cell))).x, [1, 2])


def test_workaround(cell):
    assert_equal(Batch.from_data_list(pickle.loads(pickle.dumps(two_graphs(cell).to_data_list()))).x, [1, 2])

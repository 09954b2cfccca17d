"""`len(batch)` gives the number of graphs, where it gave the number of attributes.

PyG 2.1 gave `Batch` a length of its own. That of a `Data` still counts its attributes.
"""

from torch_geometric.data import Batch, Data

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#4931",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Use `batch.num_graphs` for the graphs, and `len(batch.to_dict())` for the attributes.",
    apis=["torch_geometric.data.Batch"],
    triggers=[Trigger("torch_geometric.data.Batch.from_data_list", data="the batch goes to `len`", on_upgrade=True)],
    only={"fp32": "No floats: it returns a count.", "full": "Whole graph: a neighbour loader gives no `Batch`."},
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4"},
)


def graphs(cell):
    return [Data(x=cell.tensor([[1]])) for _ in range(5)]


@BUG.xfail
def test_reported(cell):
    assert_equal(len(Batch.from_data_list(graphs(cell))), len(["x", "batch", "ptr"]))


def test_workaround(cell):
    batch = Batch.from_data_list(graphs(cell))
    assert_equal([batch.num_graphs, len(batch.to_dict())], [5, 3])

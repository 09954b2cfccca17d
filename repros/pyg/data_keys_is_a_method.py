"""`for key in data.keys` and `"y" in data.keys` raise a TypeError: `keys` has to be called.

PyG 2.4 turned the property into a method, as on a dict, in `Data`, `HeteroData` and `Batch`.
"""

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7629",
    related=["TorchSpatiotemporal/tsl#34"],
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"'method' object is not (iterable|subscriptable)|type 'method' (is not .*iterable|has no len)",
            through=["keys"],
            on={"torch-geometric": ">=2.4"},
        )
    ],
    workaround="Call it: `data.keys()`. For a `Data` or its batch, `list(data.to_dict())` works on every release.",
    apis=["torch_geometric.data.Data.keys"],
    affects=["torch_geometric.data.Data", "torch_geometric.data.HeteroData", "torch_geometric.data.Batch"],
    triggers=[
        Trigger(
            [
                "torch_geometric.data.Data.keys",
                "torch_geometric.data.HeteroData.keys",
                "torch_geometric.data.Batch.keys",
            ],
            "uncalled()",
        )
    ],
    only={"fp32": "No floats: only the names of the attributes are read."},
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)

GRAPH = Graph(2, [(0, 1)])


@BUG.xfail
def test_reported(cell):
    data, _ = on_pyg.loaded(GRAPH, cell)
    assert_equal([key for key in data.keys if key == "x"], ["x"])


@BUG.xfail
def test_membership(cell):
    data, _ = on_pyg.loaded(GRAPH, cell)
    assert_equal(["x" in data.keys, "y" in data.keys], [True, False])


def test_workaround(cell):
    data, _ = on_pyg.loaded(GRAPH, cell)
    assert_equal([key for key in data.to_dict() if key == "x"], ["x"])

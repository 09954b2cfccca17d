"""`data.edge_attr_dict` and `data.collect("edge_attr")` raise a KeyError if no type has that attribute.

They gave an empty dict before PyG 2.4. `hasattr`, and `getattr` with a default, raise it too.
"""

from torch_geometric.data import HeteroData

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7714",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises("KeyError", r"Tried to collect '\w+' but did not find any occurrences", on={"torch-geometric": ">=2.4"})
    ],
    workaround="Pass `allow_empty=True` to `collect`. A loop over `data.edge_types` works on every release.",
    apis=["torch_geometric.data.HeteroData.collect"],
    triggers=[
        Trigger("torch_geometric.data.HeteroData.collect", "not given(allow_empty)", data="no type has that attribute"),
        Trigger(
            ["torch_geometric.data.HeteroData.edge_attr_dict", "torch_geometric.data.HeteroData.edge_weight_dict"],
            data="no relation has that attribute",
        ),
    ],
    only={"fp32": "No floats: it looks for a name.", "full": "No graph: only the names of the attributes are read."},
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)


@BUG.xfail
def test_reported(cell):
    data = HeteroData()
    data["a", "r", "b"].edge_index = cell.ids([[0], [0]])
    assert_equal(data.collect("edge_attr"), {})


def test_workaround(cell):
    data = HeteroData()
    data["a", "r", "b"].edge_index = cell.ids([[0], [0]])
    assert_equal({key: data[key].edge_attr for key in data.edge_types if "edge_attr" in data[key]}, {})

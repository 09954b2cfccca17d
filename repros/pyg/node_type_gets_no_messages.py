"""A heterogeneous model fails in its second layer, since one node type is never a destination.

A layer gives features only to the types that receive messages, so the others have none for the next.
"""

import torch
from torch_geometric.data import HeteroData
from torch_geometric.nn import SAGEConv, to_hetero
from torch_geometric.transforms import ToUndirected

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3775",
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"Cannot generate a graph node '\w+' for type '\w+' since it does not exist",
            on={"torch-geometric": ""},
        ),
        Raises(
            ["AttributeError", "TypeError", "KeyError", "NotImplementedError"],
            r"'NoneType' object has no attribute '(dim|size|relu|index_select)'|^raise NotImplementedError$",
            through=["hetero_conv", "to_hetero_transformer", "graph_module"],
            guess=True,
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Add the reverse edges with `ToUndirected()`, before you take `data.metadata()`.",
    causes={
        "A node type is only a source": "`set(data.node_types) == {key[2] for key in data.edge_types}`",
    },
    warns=[r"There exist node types .* whose representations do not get updated"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.5.3 2.6.1 2.7.0 2.8.1"},
)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = SAGEConv(1, 1)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index).relu()


def of_the_film(transform, cell):
    data = HeteroData()
    data["user"].x, data["film"].x = cell.tensor([[1]]), cell.tensor([[3]])
    data["user", "rates", "film"].edge_index = cell.ids([[0], [0]])
    data = transform(data)
    model = on_pyg.with_unit_weights(to_hetero(Model(), data.metadata()), cell)
    return model(data.x_dict, data.edge_index_dict)["film"]


@BUG.xfail
@meets("to_hetero_fx_list")
def test_reported(cell):
    assert_close(of_the_film(lambda data: data, cell), [[4]], cell)


@meets("to_hetero_fx_list")
def test_workaround(cell):
    assert_close(of_the_film(ToUndirected(), cell), [[4]], cell)

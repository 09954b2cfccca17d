"""After a torch upgrade, `torch.load` refuses a saved `Data` object.

torch 2.6 made `weights_only=True` the default, and PyG's classes are not among those that it trusts.
"""

import io

import torch
from torch_geometric.data import Data

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9727",
    related=["snap-stanford/ogb#497"],
    pitfall=True,
    symptoms=[
        Raises("UnpicklingError", r"GLOBAL torch_geometric\.data\.", on={"torch-geometric": ">=2.0", "torch": ">=2.6"})
    ],
    workaround="Save data.to_dict(), and rebuild it with Data.from_dict. Make edge_index a plain tensor first.",
    apis=["torch.load", "torch_geometric.data.Data"],
    confirmed={"torch-geometric": "2.2.0 2.4.0 2.6.1 2.7.0 2.8.1", "torch": "2.6.0 2.15.0"},
    clean={"torch": "1.9.0 2.5.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch.load",
            "not given(weights_only) or weights_only == True",
            data="the file holds one of PyG's data objects",
            beside=[
                "torch_geometric.data.Data",
                "torch_geometric.data.HeteroData",
                "torch_geometric.data.Dataset",
                "torch_geometric.data.InMemoryDataset",
            ],
        )
    ],
)


def reloaded(value):
    file = io.BytesIO()
    torch.save(value, file)
    return torch.load(io.BytesIO(file.getvalue()))


def reloaded_as_dict(data):
    edge_index = data.edge_index.as_subclass(torch.Tensor)  # The batches of PyG 2.5 hold an EdgeIndex.
    return Data.from_dict(reloaded({**data.to_dict(), "edge_index": edge_index}))


@BUG.xfail
def test_reported(cell):
    graph = Graph(2, [(0, 1)], x=[[2], [3]])
    assert_close(on_pyg.per_node(lambda data: reloaded(data).x, graph, cell), [[2], [3]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(on_pyg.per_node(lambda data: reloaded(data).x, graph, cell), graph.x, cell)


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: what is saved is a plain dict."""
    assert_close(on_pyg.per_node(lambda data: reloaded_as_dict(data).x, graph, cell), graph.x, cell)

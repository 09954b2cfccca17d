"""After a torch upgrade, `torch.load` refuses a saved `Data` object.

torch 2.6 made `weights_only=True` the default, and PyG's classes are not among those that it trusts.
"""

import io

import torch
from torch_geometric.data import Data

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9727",
    related=["snap-stanford/ogb#497"],
    pitfall=True,
    symptoms=[
        Raises("UnpicklingError", r"GLOBAL torch_geometric\.data\.", on={"torch-geometric": ">=2.0", "torch": ">=2.6"})
    ],
    workaround="Save data.to_dict(), and rebuild it with Data.from_dict.",
    apis=["torch.load", "torch_geometric.data.Data"],
)


def reloaded(value):
    file = io.BytesIO()
    torch.save(value, file)
    return torch.load(io.BytesIO(file.getvalue()))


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
    assert_close(on_pyg.per_node(lambda data: Data.from_dict(reloaded(data.to_dict())).x, graph, cell), graph.x, cell)

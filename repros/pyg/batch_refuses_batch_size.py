"""Graphs that have a `batch_size`, as all that a `NeighborLoader` gives do, cannot be joined in a `Batch`.

Any attribute with "batch" in its name is taken for a tensor of graph numbers, and asked for its maximum.
"""

from torch_geometric.data import Batch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8601",
    symptoms=[
        Raises(
            "AttributeError",
            r"'int' object has no attribute 'max'",
            through=["__inc__"],
            on={"torch-geometric": ">=2.0.2,<2.5"},
        )
    ],
    workaround="Delete `batch_size` from each graph first.",
    apis=["torch_geometric.data.Batch.from_data_list"],
    affects=["torch_geometric.data.Batch.from_data_list", "torch_geometric.loader.DataLoader"],
    fix="pyg-team/pytorch_geometric#8601, in 2.5.0",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0"},
    clean={"torch-geometric": "2.0.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.data.Batch.from_data_list", "torch_geometric.loader.DataLoader"],
            data='a graph has a number with "batch" in its name, as one from `NeighborLoader` does',
        )
    ],
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, keep_size=True):
    data, graph = on_pyg.loaded(graph, cell)
    data.batch_size = graph.num_nodes  # As the loader sets it.
    if not keep_size:
        del data.batch_size
    assert_close(Batch.from_data_list([data, data]).x, graph.x * 2, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, keep_size=False)

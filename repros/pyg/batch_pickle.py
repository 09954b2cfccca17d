"""A `Batch` cannot be pickled, so it cannot be saved or come from a loader's worker.

Its class is made anew for each batch, under a name that leads to another class.
"""

import pickle

from torch_geometric.data import Batch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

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
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.data.Batch.from_data_list", "torch_geometric.loader.DataLoader"],
            data="a batch is pickled, or comes from a loader's worker",
        )
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[1], [2]])


def check(graph, cell, round_trip):
    data, graph = on_pyg.loaded(graph, cell)
    del data.batch_size  # See batch_refuses_batch_size.
    assert_equal(round_trip(Batch.from_data_list([data, data])).x, graph.x * 2)


def as_a_batch(batch):
    return pickle.loads(pickle.dumps(batch))


def as_a_list(batch):
    return Batch.from_data_list(pickle.loads(pickle.dumps(batch.to_data_list())))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, as_a_batch)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, as_a_batch)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, as_a_list)

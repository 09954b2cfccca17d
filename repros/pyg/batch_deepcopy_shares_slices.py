"""Changing how a deep copy of a `Batch` splits into graphs changes the original too.

The storage's `__deepcopy__` copies the attributes, and shares `_slice_dict` and `_inc_dict`, which hold the cuts.
"""

import copy

from torch_geometric.data import Batch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10364",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Copy the graphs and batch them again: Batch.from_data_list(copy.deepcopy(batch.to_data_list())).",
    apis=["torch_geometric.data.Batch.from_data_list"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.data.Batch.from_data_list",
            data="a deep copy of a batch has its `_slice_dict` or `_inc_dict` edited",
        )
    ],
)


def check(graph, cell, duplicate):
    data, graph = on_pyg.loaded(graph, cell)
    del data.batch_size  # See batch_refuses_batch_size.
    batch = Batch.from_data_list([data] * 2)
    duplicate(batch)._slice_dict["x"][1] = 0
    assert_close(batch[0].x, graph.x, cell)


def batched_again(batch):
    return Batch.from_data_list(copy.deepcopy(batch.to_data_list()))


@BUG.xfail
def test_reported(cell):
    check(Graph(3, [], x=[[1]] * 3), cell, copy.deepcopy)


@BUG.xfail(when=lambda graph: graph.nodes)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, copy.deepcopy)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, batched_again)

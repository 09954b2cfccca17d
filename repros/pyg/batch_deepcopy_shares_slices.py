"""Changing how a deep copy of a `Batch` splits into graphs changes the original too.

The storage's `__deepcopy__` copies the attributes, and shares `_slice_dict` and `_inc_dict`, which hold the cuts.
"""

import copy

from torch_geometric.data import Batch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10364",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Copy the graphs and batch them again: Batch.from_data_list(copy.deepcopy(batch.to_data_list())).",
    apis=["torch_geometric.data.Batch.from_data_list"],
    only={"full": "A Batch joins whole graphs.", "fp32": "Only the integer cuts are shared."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def first_x_after_editing_a_copy(graph, cell, duplicate):
    batch = Batch.from_data_list([on_pyg.whole(graph, cell)] * 2)
    duplicate(batch)._slice_dict["x"][1] = 0
    return batch[0].x


def batched_again(batch):
    return Batch.from_data_list(copy.deepcopy(batch.to_data_list()))


@BUG.xfail
def test_reported(cell):
    assert_close(first_x_after_editing_a_copy(Graph(3, [], x=[[1]] * 3), cell, copy.deepcopy), [[1]] * 3, cell)


@BUG.xfail(when=lambda graph: graph.nodes)
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(first_x_after_editing_a_copy(graph, cell, copy.deepcopy), graph.x, cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(first_x_after_editing_a_copy(graph, cell, batched_again), graph.x, cell)

"""`GeneralConv` fails on an assertion unless it is given edge features, which are optional.

Its `message` declares them as a tensor, and the `propagate` that PyG generates holds it to that. PyG 2.5.2
fails to generate one.
"""

import torch
from torch_geometric.nn import GeneralConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9530",
    related=["pyg-team/pytorch_geometric#9607"],
    symptoms=[Raises("AssertionError", r"edge_attr is not None", on={"torch-geometric": ">=2.5,<2.6,!=2.5.2"})],
    workaround="Give it a column of zeros, with `in_edge_channels=1`.",
    apis=["torch_geometric.nn.GeneralConv"],
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.3"},
    requires={"torch-geometric": ">=2.3"},  # An older GeneralConv has other arguments.
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.2 2.6.0 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.GeneralConv", "call.edge_attr is None")],
)

REPORTED = Graph(2, [(0, 1)], x=[[1], [2]])


def check(layer, graph, cell):
    right = [[own[0] + sums[0]] for own, sums in zip(graph.x, graph.reduced(sum))]
    assert_close(on_pyg.per_node(layer, graph, cell), right, cell)


@BUG.xfail
def test_reported(cell):
    conv = on_pyg.with_unit_weights(GeneralConv(1, 1, skip_linear=True), cell)
    check(lambda data: conv(data.x, data.edge_index), REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    conv = on_pyg.with_unit_weights(GeneralConv(1, 1, skip_linear=True), cell)
    check(lambda data: conv(data.x[:, :1], data.edge_index), graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    conv = on_pyg.with_unit_weights(GeneralConv(1, 1, skip_linear=True, in_edge_channels=1), cell)
    check(lambda data: conv(data.x[:, :1], data.edge_index, torch.zeros_like(data.w)[:, None]), graph, cell)

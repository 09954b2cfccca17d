"""With pyg-lib, `HeteroLinear` returns its rows sorted by type, and cannot be lazy.

It sorts the rows for `segment_matmul`, and never puts them back. That path makes its one weight at once.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#6198",
    symptoms=[
        WrongValue(on={"torch-geometric": "==2.2.*", "pyg-lib": ""}),
        Raises(
            "RuntimeError", r"negative dimension -1", on={"torch-geometric": "==2.2.*", "pyg-lib": ""}, label="lazy"
        ),
    ],
    workaround="Give it its input width, sort the rows by type yourself, and put them back.",
    apis=["torch_geometric.nn.HeteroLinear"],
    affects=["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"],
    fix="pyg-team/pytorch_geometric#6198, in 2.3.0",
    requires={"torch-geometric": ">=2.2"},  # Until then a CPU never took this path.
    confirmed={"torch-geometric": "2.2.0", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.3.0 2.3.1 2.7.0"},
    severity="high",
    triggers=[
        Trigger(
            ["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"], data="the rows are not sorted by type"
        ),
        Trigger(["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"], "in_channels == -1", label="lazy"),
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [5]])


def check(graph, cell, apply):
    """The types alternate, and the last is 0."""
    data, graph = on_pyg.loaded(graph, cell)
    layer = cell.place(nn.HeteroLinear(1, 1, 2, bias=False))
    for weight in layer.parameters():
        torch.nn.init.ones_(weight)
    types = cell.ids([node % 2 for node in reversed(graph.nodes)])
    assert_close(apply(layer, data.x[:, :1].contiguous(), types), [row[:1] for row in graph.x], cell)


def as_they_come(layer, x, types):
    return layer(x, types)


def sorted_by_hand(layer, x, types):
    types, order = types.sort()
    return layer(x[order], types)[order.argsort()]


@BUG.xfail
@meets("hetero_linear_autocast")
def test_reported(cell):
    check(REPORTED, cell, as_they_come)


@BUG.xfail("lazy")
@meets("hetero_linear_autocast")
def test_lazy(cell):
    data, _ = on_pyg.loaded(REPORTED, cell)
    assert_equal(list(cell.place(nn.HeteroLinear(-1, 4, 2))(data.x, cell.ids([0, 1])).shape), [2, 4])


@BUG.xfail(when=lambda graph: len({row[0] for row in graph.x}) > 1)
@meets("hetero_linear_autocast")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, as_they_come)


@meets("hetero_linear_autocast")
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, sorted_by_hand)

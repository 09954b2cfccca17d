"""`GMMConv(root_weight=False)` fails on its first call.

It asks whether its `root` is None, and has no such attribute.
"""

from statistics import mean

import torch
from torch_geometric.nn import GMMConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AttributeError", r"no attribute 'root'", on={"torch-geometric": ">=2.0"})],
    workaround="Set `conv.root = None`.",
    apis=["torch_geometric.nn.GMMConv(root_weight)"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.GMMConv", "root_weight == False")],
)

REPORTED = Graph(2, [(0, 1)], x=[[2], [3]])


def check(conv, graph, cell):
    """Each edge lies at the kernel's centre, where the kernel is 1."""
    for parameter in cell.place(conv).parameters():
        torch.nn.init.ones_(parameter)

    def layer(data):
        return conv(data.x[:, :1], data.edge_index, torch.ones_like(data.w)[:, None])

    assert_close(on_pyg.per_node(layer, graph, cell), [row[:1] for row in graph.reduced(mean)], cell)


@BUG.xfail
def test_reported(cell):
    check(GMMConv(1, 1, 1, 1, root_weight=False, bias=False), REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(GMMConv(1, 1, 1, 1, root_weight=False, bias=False), graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: the attribute is set afterwards."""
    conv = GMMConv(1, 1, 1, 1, root_weight=False, bias=False)
    conv.root = None
    check(conv, graph, cell)

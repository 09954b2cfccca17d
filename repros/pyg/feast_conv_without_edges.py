"""`FeaStConv(add_self_loops=False)` fails on a graph without edges, as does a lazy `GMMConv` with separate Gaussians.

Each reshapes its messages with a size of -1, which torch cannot work out when there are none.
"""

from statistics import mean

import torch
from torch_geometric.nn import FeaStConv, GMMConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"cannot reshape tensor of 0 elements",
            through=["feast_conv"],
            on={"torch-geometric": ">=2.0"},
        ),
        Raises(
            "RuntimeError",
            r"cannot reshape tensor of 0 elements",
            through=["gmm_conv"],
            on={"torch-geometric": ">=2.0"},
            label="GMMConv",
        ),
    ],
    workaround="Give such a graph's nodes the layer's bias, without calling it.",
    apis=["torch_geometric.nn.FeaStConv(add_self_loops)"],
    affects=["torch_geometric.nn.FeaStConv(add_self_loops)", "torch_geometric.nn.GMMConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger("torch_geometric.nn.FeaStConv", "add_self_loops == False", data="a graph or batch has no edges"),
        Trigger(
            "torch_geometric.nn.GMMConv",
            "in_channels == -1 and separate_gaussians == True",
            data="a graph or batch has no edges",
            label="GMMConv",
        ),
    ],
)

REPORTED = Graph(2, [], x=[[1], [2]])


def check(graph, cell, skip_edgeless=False):
    """With one head, the layer adds its bias to the mean of the neighbours."""
    conv = on_pyg.with_unit_weights(FeaStConv(1, 1, add_self_loops=False), cell)
    torch.nn.init.constant_(conv.bias, 3)

    def layer(data):
        if skip_edgeless and not data.edge_index.numel():
            return conv.bias.expand(len(data.x), -1)
        return conv(data.x[:, :1], data.edge_index)

    assert_close(on_pyg.per_node(layer, graph, cell), [[row[0] + 3] for row in graph.reduced(mean)], cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail("GMMConv")
def test_lazy_gmm_conv(cell):
    conv = cell.place(GMMConv(-1, 1, 1, 1, separate_gaussians=True))
    graph = Graph(2, [], x=[[0, 0], [0, 0]])
    out = on_pyg.per_node(lambda data: conv(data.x, data.edge_index, data.w[:, None]), graph, cell)
    assert_close(out, [[0], [0]], cell)


@BUG.xfail(when=lambda graph: not all(graph.in_degrees))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: it is skipped where there are no edges."""
    check(graph, cell, skip_edgeless=True)

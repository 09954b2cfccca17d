"""Given node ids for features, `FastRGCNConv` looks up each neighbour by its position and not by its id.

It indexes its weights with `edge_index`, which is right only for the ids 0, 1, 2 and so on. `RGCNConv` uses the ids.
"""

import torch
from torch_geometric.nn import FastRGCNConv, RGCNConv

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#3689"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0"}),
        Raises(
            "IndexError",
            r"out of bounds for dimension 0",
            through=["rgcn_conv"],
            on={"torch-geometric": ">=2.0"},
            cells=["cpu"],
            label="beyond",
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["rgcn_conv"],
            on={"torch-geometric": ">=2.0"},
            cells=["cuda"],
            label="beyond",
        ),
        WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"}, label="featureless"),
    ],
    workaround="Use `RGCNConv`.",
    apis=["torch_geometric.nn.FastRGCNConv"],
    affects=["torch_geometric.nn.FastRGCNConv", "torch_geometric.nn.RGCNConv"],
    confirmed={"torch-geometric": "2.0.0 2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.nn.FastRGCNConv", data="`x` holds node ids other than 0, 1, 2 and so on"),
        Trigger("torch_geometric.nn.FastRGCNConv", "call.x is None", label="featureless"),
    ],
)


def sums(layer, graph, ids, cell):
    """The embedding of an id is the id itself."""
    conv = cell.place(layer(max(ids) + 1, 1, 1, aggr="add", root_weight=False, bias=False))
    conv.weight.data = cell.tensor(list(range(max(ids) + 1))).view(1, -1, 1)

    def of_one_relation(data):
        return conv(data.x, data.edge_index, torch.zeros_like(data.edge_index[0]))[:, 0]

    return on_pyg.per_node(of_one_relation, graph, cell, x=cell.ids(ids))


@BUG.xfail
def test_reported(cell):
    assert_close(sums(FastRGCNConv, Graph(2, [(0, 1)]), [7, 3], cell), [0, 7], cell)


@BUG.xfail("beyond")
def test_more_nodes_than_ids(cell):
    assert_close(sums(FastRGCNConv, Graph(5, [(2, 2)]), [0, 1, 1, 1, 1], cell), [0, 0, 1, 0, 0], cell)


@BUG.xfail("featureless")
@only(full="Whole graph: the ids of a loader's batch are not in order.")
def test_ids_in_order(cell):
    """It once took the position of the destination, and so was wrong even for these."""
    assert_close(sums(FastRGCNConv, Graph(2, [(1, 0)]), [0, 1], cell), [1, 0], cell)


def reversed_ids(layer, graph, cell):
    ids = list(graph.nodes)[::-1]
    right = [sum(ids[u] for u, v in graph.edges if v == node) for node in graph.nodes]
    assert_close(sums(layer, graph, ids, cell), right, cell)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    reversed_ids(FastRGCNConv, graph, cell)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    reversed_ids(RGCNConv, graph, cell)

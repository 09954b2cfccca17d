"""`DenseGATConv(add_loop=False)` gives NaN to a node without neighbours, and so to the padding of any batch.

The softmax of a row that is all -inf is NaN, which the mask then multiplies by 0. `GATConv` gives such a node 0.
"""

from statistics import mean

import torch
from torch_geometric.nn import DenseGATConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Give each row of the matrix an entry, and mask the nodes that had none.",
    apis=["torch_geometric.nn.DenseGATConv"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.DenseGATConv",
            "call.add_loop == False",
            data="a node has no neighbours, or the batch is padded",
        )
    ],
)


def means(graph, cell, filled=False):
    conv = on_pyg.with_unit_weights(DenseGATConv(2, 2), cell)

    def layer(data):
        a = data.x.new_zeros(len(data.x), len(data.x))
        a[data.edge_index[1], data.edge_index[0]] = 1
        has_neighbours = a.sum(1) > 0
        a = a + torch.diag(~has_neighbours) if filled else a
        return conv(data.x, a, has_neighbours[None], add_loop=False)[0]

    return on_pyg.per_node(layer, graph, cell)


def is_simple(graph):
    return len(set(graph.edges)) == len(graph.edges)


@BUG.xfail
def test_reported(cell):
    assert_close(means(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell), [[0, 0], [1, 2]], cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs(where=is_simple)
def test_any_graph(cell, graph):
    assert_close(means(graph, cell), graph.reduced(mean), cell)


@given_graphs(where=is_simple)
def test_workaround(cell, graph):
    """The call stays: its matrix is filled first."""
    assert_close(means(graph, cell, filled=True), graph.reduced(mean), cell)

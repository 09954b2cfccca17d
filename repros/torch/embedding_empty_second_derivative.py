"""A second derivative through an embedding fails when no row is looked up, as for a relation without edges.

The backward of its backward reshapes the rows to [0, -1], and torch cannot infer -1 from no elements.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"cannot reshape tensor of 0 elements into shape \[0, -1\]", on={"torch": ">=1.9"})
    ],
    workaround="Look the rows up with index_select.",
    severity="low",
    apis=["torch.nn.functional.embedding"],
    affects=[
        "torch.nn.functional.embedding",
        "dgl.nn.pytorch.TransE",
        "dgl.nn.pytorch.TransR",
        "torch_geometric.nn.HEATConv",
    ],
    triggers=[
        Trigger(
            [
                "torch.nn.functional.embedding",
                "torch.nn.Embedding",
                "dgl.nn.TransE",
                "dgl.nn.TransR",
                "torch_geometric.nn.HEATConv",
            ],
            data="it looks up no row, and its gradient is differentiated again",
            beside=["torch.autograd.grad"],
        )
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "1.10.2 2.0.1 2.3.1 2.16.0"},
)

REPORTED = Graph(3, [], x=[[1, 2], [3, 4], [5, 6]])


def embedded(ids, table):
    return torch.nn.functional.embedding(ids, table)


def check(look_up, graph, cell):
    """Of the squares of all messages and of the table."""

    def layer(data):
        source, destination = data.edge_index
        return torch.zeros_like(data.x).index_add(0, destination, look_up(source, data.x).pow(2))

    table = cell.tensor(graph.x, requires_grad=True)
    loss = on_pyg.per_node_in_torch(layer, graph, cell, table).sum() + table.pow(2).sum()
    (first,) = torch.autograd.grad(loss, table, create_graph=True)
    assert_close(torch.autograd.grad(first.sum(), table)[0], [[2 + 2 * n] * 2 for n in graph.out_degrees], cell)


@BUG.xfail
def test_reported(cell):
    check(embedded, REPORTED, cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)  # Such nodes may make up a whole batch.
@given_graphs()
def test_any_graph(cell, graph):
    check(embedded, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(lambda ids, table: table.index_select(0, ids), graph, cell)

"""A layer made with `cached=True` fails on a second, smaller graph.

It keeps the edges of the first graph that it sees, and ignores those that it is given later.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#2373",
    related=["pyg-team/pytorch_geometric#1529"],
    mistake=True,
    symptoms=[
        Raises(
            ["IndexError", "RuntimeError"],
            r"index out of range in self|ensure that all indices in 'edge_index' point to valid indices",
            through=["gcn_conv"],
            guess=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround="Leave `cached=False`, unless the model only ever sees one graph.",
    causes={
        "The layer remembers another graph": "it was not made with `cached=True`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def on_second_graph(cell, cached):
    conv = on_pyg.with_unit_weights(GCNConv(1, 1, cached=cached), cell)
    conv(cell.tensor([[1], [2], [3]]), cell.ids([[0, 2], [2, 0]]))
    return conv(cell.tensor([[1], [3]]), cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(on_second_graph(cell, cached=True), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(on_second_graph(cell, cached=False), [[2], [2]], cell)

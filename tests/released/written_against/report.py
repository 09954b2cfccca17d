"""`scatter_add_` ignores the columns of the source that a narrow index does not reach.

The index is not broadcast. This module stands for a report that someone else wrote, and is never edited.
"""

import torch

from gnnrepro import Bug, Crashes, Hangs, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, needs, on_dgl, on_pyg, only, threads

BUG = Bug(
    "A forum",
    [
        WrongValue(on={"torch": ">=1.9"}, cells=["cpu"], varies=False),
        Raises("RuntimeError", r"never raised", on={"torch": "<0.1"}, through=["scatter_add_"]),
        Crashes(on={"torch": "<0.1"}, without=["dgl"]),
        Hangs(5, on={"torch": "<0.1"}),
    ],
    "Expand the index to the shape of the source.",
    ["torch.Tensor.scatter_add_"],
    pitfall=True,
    confirmed={"torch": "2.3.1"},
    only={"cpu": "It is the same everywhere.", "fp32": "It is the same in any precision."},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]])


def sums(graph, cell, index):
    def layer(x, edge_index, *_):
        messages = x[edge_index[0]]
        return torch.zeros_like(x).scatter_add_(0, index(edge_index[1][:, None], messages), messages)

    return layer(cell.tensor(graph.x), on_pyg.structure(graph).edge_index)


@BUG.xfail
@only(full="It takes the whole graph.")
def test_reported(cell):
    assert_close(sums(REPORTED, cell, lambda index, _: index), [[0, 0], [1, 2]], cell)


@BUG.xfail(when=lambda graph: graph.edges)
@only(full="It takes the whole graph.")
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(sums(graph, cell, lambda index, _: index), graph.reduced(sum), cell)


@needs("dgl.function.copy_u")
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    import dgl.function as fn

    with threads(1):
        right = on_dgl.update_all(fn.copy_u("x", "m"), fn.sum("m", "out"), graph, cell)
    assert_equal(sums(graph, cell, torch.Tensor.expand_as), right)

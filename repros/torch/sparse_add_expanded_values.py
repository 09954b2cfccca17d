"""The sum of two sparse tensors is wrong if the values of one are expanded, as those of a sparse gradient may be.

The CPU kernel reads the values as a contiguous array. Here the memory that follows the one expanded number is set
aside and zeroed, so that the wrong value is the same on every run.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#17950",
    symptoms=[WrongValue(on={"torch": "<1.1"}, cells=["cpu"])],
    workaround="Call .contiguous() on the values before building the tensor.",
    severity="medium",
    apis=["torch.sparse_coo_tensor"],
    triggers=[
        Trigger("torch.sparse_coo_tensor", data="its values are expanded, and it is added to another sparse tensor")
    ],
    fix="torch 1.1.0",
    confirmed={"torch": "1.0.0"},
    clean={"torch": "1.1.0 1.5.1 1.6.0 1.9.0 1.10.2 1.13.1 2.0.1 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(10, [(0, 7), (0, 1), (0, 3)])


def twice_the_degrees(graph, cell, prepare):
    def layer(data):
        rows, count = data.edge_index[1:], len(data.w)
        expanded = cell.tensor([1] + [0] * 3 * count)[0].expand(count, 3)
        a, b = (torch.sparse_coo_tensor(rows, v, (len(data.x), 3)) for v in (expanded.contiguous(), prepare(expanded)))
        return (a + b).to_dense()

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(twice_the_degrees(REPORTED, cell, lambda v: v), [[2 * n] * 3 for n in REPORTED.in_degrees], cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(twice_the_degrees(graph, cell, lambda v: v), [[2 * n] * 3 for n in graph.in_degrees], cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(twice_the_degrees(graph, cell, torch.Tensor.contiguous), [[2 * n] * 3 for n in graph.in_degrees], cell)

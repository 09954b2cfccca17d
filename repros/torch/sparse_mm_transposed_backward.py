"""Backward through `torch.sparse.mm` fails if the dense operand is a transposed view.

To keep that layout in the gradient, backward multiplies a dense matrix by a sparse one, which torch could not do.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#16562",
    related=["pytorch/pytorch#12498"],
    symptoms=[Raises("RuntimeError", r"but got backend Sparse\w+ for argument #2 'mat2'", on={"torch": "<1.1"})],
    workaround="Call .contiguous() on the dense operand.",
    severity="low",
    apis=["torch.sparse.mm"],
    triggers=[Trigger("torch.sparse.mm", data="the dense operand is a transposed view, and requires grad")],
    fix="torch 1.1.0",
    confirmed={"torch": "1.0.0"},
    clean={"torch": "1.1.0 1.5.1 1.6.0 1.9.0 1.10.2 1.13.1 2.0.1 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(0, 0), (1, 0), (2, 1)])


def input_gradient(graph, cell, prepare):
    x = cell.tensor(graph.x, requires_grad=True)

    def layer(data):
        a = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), [len(data.x)] * 2)
        return torch.sparse.mm(a, prepare(data.x.t().contiguous().t()))

    on_pyg.per_node_in_torch(layer, graph, cell, x).sum().backward()
    return x.grad[:, 0]


@BUG.xfail
def test_reported(cell):
    assert_close(input_gradient(REPORTED, cell, lambda x: x), [1, 1, 1], cell, "the gradient")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(input_gradient(graph, cell, lambda x: x), graph.out_degrees, cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(input_gradient(graph, cell, torch.Tensor.contiguous), graph.out_degrees, cell, "the gradient")

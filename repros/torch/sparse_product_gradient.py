"""The gradient of a product of two sparse matrices is wrong in all but its first entry.

`.sum()` hands back one number, expanded. The CPU kernel takes it for a contiguous array and reads the memory that
follows it. Here that memory is set aside and zeroed, so that the wrong value is the same on every run.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#102493",
    symptoms=[WrongValue(on={"torch": ">=2.0,<2.1"}, cells=["cpu"], varies=True)],
    workaround="Make the second operand dense.",
    severity="medium",
    apis=["torch.sparse.mm"],
    triggers=[Trigger("torch.sparse.mm", data="both factors are sparse, and the loss sums the product's values")],
    fix="torch 2.1.0; pytorch/pytorch#106127",
    requires={"torch": ">=1.8"},  # An older torch has no product of two sparse matrices.
    confirmed={"torch": "2.0.0 2.0.1"},
    clean={"torch": "1.8.1 1.9.0 1.10.2 1.13.1 2.1.2 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(0, 0), (1, 1), (2, 2)])


def row_gradients(graph, cell, dense):
    """The gradient of the sum of A @ I is 1 for each entry of A. Summed by row, it counts distinct neighbours."""

    def layer(data):
        a = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), [len(data.x)] * 2)
        a, identity = a.coalesce().requires_grad_(), torch.diag(data.x.new_ones(len(data.x)))
        out = torch.sparse.mm(a, identity) if dense else torch.sparse.mm(a, identity.to_sparse()).coalesce().values()
        out.backward(cell.tensor([1] + [0] * out.numel())[0].expand_as(out))
        return a.grad.to_dense().sum(1)

    return on_pyg.per_node_in_torch(layer, graph, cell)


def neighbour_counts(graph):
    return Graph(graph.num_nodes, list(set(graph.edges))).in_degrees


@BUG.xfail
def test_reported(cell):
    assert_close(row_gradients(REPORTED, cell, dense=False), [1, 1, 1], cell, "the gradient")


@BUG.xfail(when=lambda graph: len(set(graph.edges)) > 1)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(row_gradients(graph, cell, dense=False), neighbour_counts(graph), cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(row_gradients(graph, cell, dense=True), neighbour_counts(graph), cell, "the gradient")

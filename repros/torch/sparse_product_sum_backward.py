"""Backward through `.sum()` of a product of two sparse matrices trips an internal assertion.

The gradient of `.sum()` is dense, and the product's backward passes it to a kernel that takes only sparse operands.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#96769",
    symptoms=[Raises("RuntimeError", r"mat[12]_\.is_sparse\(\) ?INTERNAL ASSERT FAILED", on={"torch": ">=2.0"})],
    workaround="Sum the dense form of the product: out.to_dense().sum().",
    severity="low",
    apis=["torch.sparse.mm"],
    triggers=[
        Trigger("torch.sparse.mm", data="both factors are sparse, and backward starts from .sum() of the product")
    ],
    requires={"torch": ">=2.0"},  # An older torch has no `.sum()` of a sparse tensor.
    confirmed={"torch": "2.0.0 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(0, 0), (1, 1), (2, 2)])


def gradient(graph, cell, total):
    """Of the sum of A @ diag(d) with respect to d, which is each node's in-degree."""

    def layer(data):
        count = len(data.x)
        a = torch.sparse_coo_tensor(data.edge_index, torch.ones_like(data.w), (count, count))
        d = torch.diag(data.x.new_ones(count)).to_sparse().requires_grad_()
        total(torch.sparse.mm(a, d)).backward()
        return d.grad.to_dense().diagonal()

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(REPORTED, cell, torch.sum), [1, 1, 1], cell, "the gradient")


@BUG.xfail
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(gradient(graph, cell, torch.sum), graph.in_degrees, cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(gradient(graph, cell, lambda out: out.to_dense().sum()), graph.in_degrees, cell, "the gradient")

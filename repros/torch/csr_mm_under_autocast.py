"""Under autocast, `torch.sparse.mm` of a float32 CSR matrix fails, though it works without.

Autocast lowers the product to a precision that the CSR kernels lack. The report is on CUDA, where forward works and
backward fails. What runs on a CPU is an analogue and not that failure: there the forward call is the one to fail,
unless the matrix is empty.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#144040",
    related=["pytorch/pytorch#167202"],
    symptoms=[
        Raises(
            "RuntimeError", r"sparse_csr\w*\" not implemented for 'BFloat16'", on={"torch": ">=2.0"}, cells=["cpu-amp"]
        ),
        Raises("RuntimeError", r"sampled_addmm: Expected mat1 and mat2", on={"torch": ">=2.0"}, cells=["amp"]),
    ],
    workaround="Turn autocast off around the product.",
    severity="low",
    apis=["torch.sparse.mm"],
    affects=["torch.sparse.mm", "torch.sparse.addmm"],
    triggers=[
        Trigger(
            ["torch.sparse.mm", "torch.sparse.addmm"],
            data="the sparse matrix is CSR",
        )
    ],
    emulated={"cpu-amp": "an analogue: the CPU's own autocast, which fails in forward where CUDA's fails in backward"},
    requires={"torch": ">=2.0"},  # An older torch has no gradient for a CSR matrix.
    confirmed={"torch": "2.0.0 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(1, 0), (0, 1)], x=[[2, 0], [3, 0]])


def row_gradients(graph, cell, autocast):
    """The gradient of the sum of A @ x with respect to a factor on each row of A."""

    def layer(data):
        a = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), [len(data.x)] * 2)
        a = a.to_sparse_csr().requires_grad_()
        with cell.autocast(enabled=autocast):
            total = torch.sparse.mm(a, data.x).sum()
        with cell.autocast(enabled=False):
            total.backward()
        return (a.detach().to_dense() * a.grad.to_dense()).sum(1)

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(row_gradients(REPORTED, cell, autocast=True), [3, 2], cell, "the gradient")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(row_gradients(graph, cell, autocast=True), list(map(sum, graph.reduced(sum))), cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(row_gradients(graph, cell, autocast=False), list(map(sum, graph.reduced(sum))), cell, "the gradient")

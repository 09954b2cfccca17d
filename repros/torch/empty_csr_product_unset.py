"""The product of two CSR matrices has garbage for row pointers if it has no entries.

MKL returns no pointers for an empty result, and torch leaves its own unset. PyG's `TwoHop` and `AddRandomWalkPE` then
fail on "repeats can not be negative" for a graph without long enough walks.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, NotRun, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.11,<2.0"}, varies=True, machine="what the memory held before")],
    workaround="Multiply COO matrices.",
    severity="medium",
    apis=["torch.sparse_csr_tensor"],
    triggers=[
        Trigger(
            ["torch.sparse_csr_tensor", "torch.Tensor.to_sparse_csr"],
            data="it is multiplied by another CSR matrix, and the product has no entries",
        ),
        Trigger(
            ["torch_geometric.transforms.TwoHop", "torch_geometric.transforms.AddRandomWalkPE"],
            data="a graph has no walk that is long enough",
        ),
    ],
    requires={"torch": ">=1.11"},  # The first to multiply two CSR matrices.
    confirmed={"torch": "1.11.0 1.12.1 1.13.1"},
    clean={"torch": "2.0.1 2.3.1"},
    only={
        "cpu": "One device: CUDA has another kernel.",
        "fp32": "Fixed dtype: MKL has no sparse product in half precision.",
    },
)

REPORTED = Graph(3, [(0, 1)])


def adjacency(graph, cell):
    """With the nodes that reach each node in two steps."""
    _, graph = on_pyg.loaded_in_torch(graph, cell)
    matrix = cell.tensor([[(u, v) in graph.edges for u in graph.nodes] for v in graph.nodes])
    return matrix, [{u for u, v in graph.edges if (v, node) in graph.edges} for node in graph.nodes]


def check_csr(graph, cell):
    if not torch.backends.mkl.is_available():
        raise NotRun("a product of CSR matrices on a CPU needs MKL")
    matrix, reaching = adjacency(graph, cell)
    pointers = (matrix.to_sparse_csr() @ matrix.to_sparse_csr()).crow_indices()
    assert_equal(pointers, [sum(map(len, reaching[:row])) for row in range(len(reaching) + 1)], "the row pointers")


@BUG.xfail
def test_reported(cell):
    check_csr(REPORTED, cell)


@BUG.xfail(when=lambda graph: not set(graph.src) & set(graph.dst))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check_csr(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    matrix, reaching = adjacency(graph, cell)
    product = torch.sparse.mm(matrix.to_sparse(), matrix.to_sparse())
    assert_equal((product.to_dense() > 0).sum(1), list(map(len, reaching)), "the entries in each row")

"""Second derivatives by the values of a sparse matrix lose terms, in silence.

The gradient that comes back through `sparse_coo_tensor` is cut off from autograd's graph, as that of a product of two
sparse matrices was before. Through a CSR matrix the second backward fails on the layout.
"""

import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, needs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pytorch/pytorch#36436"],
    symptoms=[
        WrongValue(on={"torch": ">=2.0"}),
        WrongValue(on={"torch": ">=1.9"}, label="product"),
        Raises(
            "RuntimeError",
            r"Sparse CSR tensors do not have strides|expected sparse coordinate tensor layout",
            on={"torch": ">=2.0"},
            label="csr",
        ),
    ],
    workaround="Multiply by index_select and index_add, or by a dense matrix.",
    severity="medium",
    apis=["torch.sparse.mm"],
    affects=[
        "torch.sparse.mm",
        "torch.Tensor.coalesce",
        "torch.sparse.addmm",
        "torch.sparse.log_softmax",
        "torch.sparse.sampled_addmm",
        "torch.sparse.softmax",
        "torch.sparse.sum",
        "torch_geometric.transforms.FeaturePropagation",
    ],
    triggers=[
        Trigger(
            ["torch.sparse_coo_tensor", "torch.sparse_csr_tensor"],
            data="its values require grad, and their gradient is differentiated again",
        )
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "1.9.0 1.10.2 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 1)], w=[1])


def matrix(data):
    return torch.sparse_coo_tensor(data.edge_index, data.w, [len(data.x)] * 2).coalesce()


def check(entries, graph, cell):
    """The curvature of w^3 + entry^3, where each entry is an edge's w too: 6w + 6w."""
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    w = data.w.requires_grad_()
    (slope,) = torch.autograd.grad(w.pow(3).sum() + entries(data).pow(3).sum(), w, create_graph=True)
    assert_close(torch.autograd.grad(slope.sum(), w)[0], [12 * weight for weight in graph.w], cell)


def has_only_single_edges(graph):
    return 0 < len(graph.edges) == len(set(graph.edges))


@BUG.xfail
@needs("torch.sparse.check_sparse_tensor_invariants")  # A torch without it refuses this derivative.
def test_reported(cell):
    check(lambda data: matrix(data).values(), REPORTED, cell)


@BUG.xfail(when=lambda graph: any(graph.w))
@needs("torch.sparse.check_sparse_tensor_invariants")
@given_graphs(where=has_only_single_edges)
def test_any_graph(cell, graph):
    check(lambda data: matrix(data).values(), graph, cell)


@BUG.xfail("product")
def test_product(cell):
    identity = cell.tensor([[1, 0], [0, 1]]).to_sparse()
    check(lambda data: torch.sparse.mm(matrix(data), identity).coalesce().values(), REPORTED, cell)


@BUG.xfail("csr")
@needs("torch.sparse.check_sparse_tensor_invariants")
def test_csr(cell):
    check(lambda data: torch.sparse.mm(matrix(data).to_sparse_csr(), data.w.expand(2, 1) ** 0), REPORTED, cell)


@given_graphs(REPORTED, where=has_only_single_edges)
def test_workaround(cell, graph):
    def dense(data):
        count, (source, destination) = len(data.x), data.edge_index
        return data.w.new_zeros(count * count).index_add(0, source * count + destination, data.w)

    check(dense, graph, cell)

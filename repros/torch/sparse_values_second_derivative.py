"""Second derivatives by the values of a sparse matrix lose terms, in silence.

The gradient that comes back through `sparse_coo_tensor` is cut off from autograd's graph, as that of a product of two
sparse matrices was before. Through a CSR matrix the second backward fails on the layout.
"""

import torch

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close, needs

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
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "1.9.0 1.10.2 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def curvature(entry, cell):
    """Of w^3 + entry^3 at w = 1, where the entry is w too: 6 + 6."""
    w = cell.tensor([1], requires_grad=True)
    (slope,) = torch.autograd.grad(w.pow(3).sum() + entry(w).pow(3).sum(), w, create_graph=True)
    return torch.autograd.grad(slope.sum(), w)[0]


def matrix(w):
    return torch.sparse_coo_tensor([[0], [0]], w, (1, 1), device=w.device).coalesce()


@BUG.xfail
@needs("torch.sparse.check_sparse_tensor_invariants")  # A torch without it refuses this derivative.
def test_reported(cell):
    assert_close(curvature(lambda w: matrix(w).values(), cell), [12], cell)


@BUG.xfail("product")
def test_product(cell):
    one = matrix(cell.tensor([1]))
    assert_close(curvature(lambda w: torch.sparse.mm(matrix(w), one).coalesce().values(), cell), [12], cell)


@BUG.xfail("csr")
@needs("torch.sparse.check_sparse_tensor_invariants")
def test_csr(cell):
    assert_close(curvature(lambda w: torch.sparse.mm(matrix(w).to_sparse_csr(), w[None] ** 0), cell), [12], cell)


def test_workaround(cell):
    assert_close(curvature(lambda w: w.new_zeros(1).index_add(0, cell.ids([0]), w), cell), [12], cell)

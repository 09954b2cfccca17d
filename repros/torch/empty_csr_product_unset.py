"""The product of two CSR matrices has garbage for row pointers if it has no entries.

MKL returns no pointers for an empty result, and torch leaves its own unset. PyG's `TwoHop` and `AddRandomWalkPE` then
fail on "repeats can not be negative" for a graph without long enough walks.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import NotRun, assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.11,<2.0"}, varies=True, machine="what the memory held before")],
    workaround="Multiply COO matrices.",
    apis=["torch.sparse_csr_tensor"],
    requires={"torch": ">=1.11"},  # The first to multiply two CSR matrices.
    confirmed={"torch": "1.11.0 1.12.1 1.13.1"},
    clean={"torch": "2.0.1 2.3.1"},
    only={"cpu": "CUDA has another kernel.", "fp32": "Only ids are wrong.", "full": "It takes plain tensors."},
)


def one_edge(cell):
    return cell.tensor([[0, 0, 0], [1, 0, 0], [0, 0, 0]])


@BUG.xfail
def test_reported(cell):
    if not torch.backends.mkl.is_available():
        raise NotRun("a product of CSR matrices on a CPU needs MKL")
    matrix = one_edge(cell).to_sparse_csr()
    assert_equal((matrix @ matrix).crow_indices(), [0, 0, 0, 0], "the row pointers")


def test_workaround(cell):
    matrix = one_edge(cell).to_sparse()
    assert_equal(torch.sparse.mm(matrix, matrix).to_dense(), [[0, 0, 0]] * 3)

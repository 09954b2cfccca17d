"""`segment_reduce` along an axis of length 1 reads outside its input, and its backward corrupts the heap.

The kernel steps from one row to the next by that axis's stride. A tensor counts as contiguous whatever the stride of an
axis of length 1, so the transpose of a single row keeps a stride that is too large. Here the row is cut from a larger
matrix, so that what is read is always the same.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.13"}, cells=["cpu"], varies=True)],
    workaround="Copy the input with clone(memory_format=torch.contiguous_format).",
    apis=["torch.segment_reduce"],
    requires={"torch": ">=1.13"},  # It was a prototype before.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def sums(cell, prepare):
    column = cell.tensor([[1, 2], [3, 4]])[:1].t()
    return torch.segment_reduce(prepare(column), "sum", lengths=cell.ids([[1], [1]]), axis=1)


@BUG.xfail
def test_reported(cell):
    assert_close(sums(cell, torch.Tensor.contiguous), [[1], [2]], cell)


def test_workaround(cell):
    assert_close(sums(cell, lambda column: column.clone(memory_format=torch.contiguous_format)), [[1], [2]], cell)

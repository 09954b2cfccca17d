"""`PatchTransformerAggregation` ignores the last elements of the largest sets.

The padded length is rounded down to a whole number of patches, where it has to be rounded up. Which elements are lost
depends on the other sets of the batch.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.6"})],
    workaround="Pass max_num_elements, as a multiple of the patch size that holds every set.",
    apis=["torch_geometric.nn.PatchTransformerAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
)


def elements_read(cell, **options):
    x = cell.tensor([[1], [2], [3], [4]], requires_grad=True)
    out = cell.place(nn.PatchTransformerAggregation(1, 1, 3, 4))(x, cell.ids([0] * 4), **options)
    return (torch.autograd.grad(out.sum(), x)[0][:, 0] != 0).tolist()


@BUG.xfail
def test_reported(cell):
    assert_equal(elements_read(cell), [True] * 4)


def test_workaround(cell):
    assert_equal(elements_read(cell, max_num_elements=6), [True] * 4)

"""The gradient of `masked_select` goes to the wrong elements if its input is not contiguous.

The backward fills a tensor with the input's strides, in the order of memory. PyG 2.3's `mask_select` calls it.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pytorch/pytorch#99638",
    fix="pytorch/pytorch#100232",
    requires={"torch": ">=1.9"},
    symptoms=[WrongValue(on={"torch": ">=1.9,<2.1"})],
    workaround="Call `contiguous()` first.",
    apis=["torch.masked_select"],
    affects=[
        "torch.masked_select",
        "torch_geometric.data.Data.edge_subgraph",
        "torch_geometric.data.Data.subgraph",
        "torch_geometric.transforms.LargestConnectedComponents",
        "torch_geometric.utils.narrow",
        "torch_geometric.utils.one_hot",
        "torch_geometric.utils.select",
    ],
    only={"cpu": "The fault is in the CPU kernel.", "fp32": "Values are only moved.", "full": "It takes no graph."},
    confirmed={"torch": "1.9.0 2.0.1"},
    clean={"torch": "2.3.1 2.7.1 2.15.0"},
)


def gradient(cell, prepare):
    x = cell.tensor([[0, 0], [0, 0]], requires_grad=True)
    torch.masked_select(prepare(x.t()), cell.ids([1, 1]) > 0).backward(cell.tensor([1, 2, 3, 4]))
    return x.grad


@BUG.xfail
def test_reported(cell):
    assert_equal(gradient(cell, lambda x: x), [[1, 3], [2, 4]])


def test_workaround(cell):
    assert_equal(gradient(cell, torch.Tensor.contiguous), [[1, 3], [2, 4]])

"""In half precision on a CPU, `segment_reduce`, `coalesce` and `sparse.mm` lose the terms of a long sum.

Each term is rounded into the output in turn, so a sum stops at 2048 times its terms in float16, or 256 in bfloat16.
`index_add` of rows did the same before torch 2.1, and `segment_reduce` no longer does in 2.16.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, needs

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch": ">=1.12,<2.16"}, cells=["cpu-fp16", "cpu-bf16"]),
        WrongValue(on={"torch": ">=1.9"}, cells=["cpu-fp16", "cpu-bf16"], label="coalesce"),
        WrongValue(on={"torch": ">=1.9"}, cells=["cpu-fp16", "cpu-bf16"], label="product"),
        WrongValue(on={"torch": ">=2.1"}, cells=["cpu-amp"], label="product"),
        WrongValue(on={"torch": "<2.1"}, cells=["cpu-fp16", "cpu-bf16"], label="index_add"),
    ],
    workaround="Add up in float32.",
    apis=["torch.sparse.mm"],
    affects=["torch.sparse.mm", "torch.Tensor.coalesce", "torch.Tensor.index_add", "torch.segment_reduce"],
    pitfall=True,
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors."},
    confirmed={"torch": "1.9.0 1.10.2 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


COUNT = 4096


def ones(cell):
    return cell.tensor([[1, 1]] * COUNT)


def repeated_entry(cell):
    return torch.sparse_coo_tensor(cell.ids([[0] * COUNT] * 2), ones(cell)[:, 0], (1, 1))


@BUG.xfail
@needs("torch.index_reduce")  # `segment_reduce` was a prototype before this came.
def test_reported(cell):
    assert_close(torch.segment_reduce(ones(cell), "sum", lengths=cell.ids([COUNT])), [[COUNT] * 2], cell)


@BUG.xfail("coalesce")
def test_coalesce(cell):
    assert_close(repeated_entry(cell).coalesce().values(), [COUNT], cell)


@BUG.xfail("product")
def test_product(cell):
    assert_close(torch.sparse.mm(repeated_entry(cell), ones(cell)[:1]), [[COUNT] * 2], cell)


@BUG.xfail("index_add")
def test_index_add(cell):
    assert_close(cell.tensor([[0, 0]]).index_add(0, cell.ids([0] * COUNT), ones(cell)), [[COUNT] * 2], cell)


def test_workaround(cell):
    assert_close(repeated_entry(cell).float().coalesce().values(), [COUNT], cell)

"""`segment_reduce`, `sparse.sum` and the backward of a sparse product fail on a graph without edges.

The first two refuse an empty operand outright. The third makes a view of one element into the empty gradient.
The source is about the first, and the related reports are about the second.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, needs

BUG = Bug(
    source="pytorch/pytorch#99733",
    related=["pytorch/pytorch#65394", "pytorch/pytorch#71091"],
    symptoms=[
        Raises("RuntimeError", r"Expected data\.numel\(\) > 0", on={"torch": "<2.1"}),
        Raises("RuntimeError", r"sparse tensor input\._nnz\(\) == 0", on={"torch": "<1.11"}, label="sum"),
        Raises(
            "RuntimeError",
            r"setStorage: .* out of bounds for storage of size 0",
            on={"torch": "==2.0.*"},
            label="product",
        ),
    ],
    workaround="Add up with index_add, which takes an empty index.",
    apis=["torch.sparse.mm"],
    affects=[
        "torch.sparse.mm",
        "torch.segment_reduce",
        "torch.sparse.sum",
        "torch_geometric.nn.AttentionalAggregation",
        "torch_geometric.nn.DeepSetsAggregation",
        "torch_geometric.nn.MaxAggregation",
        "torch_geometric.nn.MeanAggregation",
        "torch_geometric.nn.MedianAggregation",
        "torch_geometric.nn.MinAggregation",
        "torch_geometric.nn.MulAggregation",
        "torch_geometric.nn.MultiAggregation",
        "torch_geometric.nn.PowerMeanAggregation",
        "torch_geometric.nn.QuantileAggregation",
        "torch_geometric.nn.SoftmaxAggregation",
        "torch_geometric.nn.StdAggregation",
        "torch_geometric.nn.SumAggregation",
        "torch_geometric.nn.VarAggregation",
        "torch_geometric.nn.VariancePreservingAggregation",
        "torch_geometric.utils.segment",
        "torch_geometric.utils.segment_logsumexp",
        "torch_geometric.utils.softmax",
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "1.9.0 1.10.2 1.12.1 1.13.1 2.0.1"},
    clean={"torch": "2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def one_edge(w):
    return torch.sparse_coo_tensor([[0], [1]], w, (2, 2), device=w.device)


@BUG.xfail
@needs("torch.index_reduce")  # `segment_reduce` was a prototype before this came.
def test_reported(cell):
    assert_close(torch.segment_reduce(cell.tensor([]), "sum", lengths=cell.ids([0, 0]), initial=0), [0, 0], cell)


@BUG.xfail("sum")
def test_sum(cell):
    nothing = torch.sparse_coo_tensor(cell.ids([[], []]), cell.tensor([]), (2, 2))
    assert_close(torch.sparse.sum(nothing, 1).to_dense(), [0, 0], cell)


@BUG.xfail("product")
def test_product(cell):
    w = cell.tensor([1], requires_grad=True)
    paths = torch.sparse.mm(one_edge(w), one_edge(w)).coalesce().values()
    assert_close(torch.autograd.grad(paths.sum(), w)[0], [0], cell, "the gradient")


def test_workaround(cell):
    assert_close(cell.tensor([0, 0]).index_add(0, cell.ids([]), cell.tensor([])), [0, 0], cell)

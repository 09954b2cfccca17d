"""With torch-scatter installed, second derivatives through `segment` and `softmax(ptr=...)` are silently wrong.

The backward of torch-scatter's `segment_csr` is not itself recorded by autograd.
"""

import torch
from torch_geometric import utils

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="rusty1s/pytorch_scatter#299",
    requires={"torch-scatter": ""},  # Without it, torch refuses the derivative.
    symptoms=[WrongValue(on={"torch-scatter": ""})],
    workaround="Give an index in place of `ptr`, and reduce with `scatter`.",
    apis=["torch_geometric.utils.segment"],
    affects=[
        "torch_geometric.utils.segment",
        "torch_geometric.data.Data.coalesce",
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
        "torch_geometric.nn.avg_pool",
        "torch_geometric.nn.max_pool",
        "torch_geometric.utils.softmax",
    ],
    only={"fp32": "It is lost in any precision.", "full": "It takes no graph."},
    confirmed={"torch-scatter": "2.1.2"},
)


def curvature(summed, cell):
    """Of (a + b)^2 + a^2 + b^2, the derivative of the sum of its gradient is 6 by either."""
    x = cell.tensor([1, 2], requires_grad=True)
    (gradient,) = torch.autograd.grad(summed(x).pow(2).sum() + x.pow(2).sum(), x, create_graph=True)
    return torch.autograd.grad(gradient.sum(), x)[0]


@BUG.xfail
def test_reported(cell):
    assert_equal(curvature(lambda x: utils.segment(x, cell.ids([0, 2])), cell), [6, 6])


def test_workaround(cell):
    assert_equal(curvature(lambda x: utils.scatter(x, cell.ids([0, 0])), cell), [6, 6])

"""With torch-scatter installed, second derivatives through `segment` and `softmax(ptr=...)` are silently wrong.

The backward of torch-scatter's `segment_csr` is not itself recorded by autograd.
"""

import torch
from torch_geometric import utils

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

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
    confirmed={"torch-scatter": "2.1.2"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.utils.segment",
            data="a second derivative passes through it, as when forces are trained",
            beside=["torch.autograd.grad"],
        ),
        Trigger(
            "torch_geometric.utils.softmax",
            "ptr is not None",
            data="a second derivative passes through it, as when forces are trained",
            beside=["torch.autograd.grad"],
        ),
        Trigger(
            [
                "torch_geometric.nn.AttentionalAggregation",
                "torch_geometric.nn.DeepSetsAggregation",
                "torch_geometric.nn.MaxAggregation",
                "torch_geometric.nn.MeanAggregation",
                "torch_geometric.nn.MinAggregation",
                "torch_geometric.nn.MultiAggregation",
                "torch_geometric.nn.PowerMeanAggregation",
                "torch_geometric.nn.SoftmaxAggregation",
                "torch_geometric.nn.StdAggregation",
                "torch_geometric.nn.SumAggregation",
                "torch_geometric.nn.VarAggregation",
                "torch_geometric.nn.VariancePreservingAggregation",
            ],
            "given(call.ptr)",
            data="a second derivative passes through it, as when forces are trained",
            beside=["torch.autograd.grad"],
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1], [2]])


def by_segment(x, edge_index):
    dst, order = edge_index[1].sort()
    ptr = torch.searchsorted(dst, torch.arange(len(x) + 1, device=x.device))
    return utils.segment(x[edge_index[0][order]], ptr)


def by_scatter(x, edge_index):
    return utils.scatter(x[edge_index[0]], edge_index[1], dim_size=len(x))


def check(summed, graph, cell):
    """Of the squares of all neighbour sums and of all features, the derivative of the sum of the gradient."""
    data, graph = on_pyg.loaded(graph, cell)
    x = data.x[:, :1].clone().requires_grad_()
    loss = summed(x, data.edge_index).pow(2).sum() + x.pow(2).sum()
    (gradient,) = torch.autograd.grad(loss, x, create_graph=True)
    right = [[2 + 2 * sum(graph.in_degrees[v] for u, v in graph.edges if u == node)] for node in graph.nodes]
    assert_close(torch.autograd.grad(gradient.sum(), x)[0], right, cell)


@BUG.xfail
def test_reported(cell):
    check(by_segment, REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(by_segment, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(by_scatter, graph, cell)

"""Median and quantile aggregation fail if the first node has no neighbours.

The position of the quantile is looked up for an empty set too, and masked afterwards. For the first set it lies before
the start of the data. Before 2.4, that of an empty last set could lie past the end. With no data at all, torch 1
notices only in backward.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#7407"],
    symptoms=[
        Raises("IndexError", r"index out of range in self", on={"torch-geometric": ">=2.1"}, cells=["cpu"]),
        Raises(
            "RuntimeError",
            r"INDICES element is out of DATA bounds|self indexing axis dim should be positive",
            on={"torch-geometric": ">=2.1"},
            cells=["cpu"],
        ),
        Raises(
            "IndexError",
            r"select\(\): index 0 out of range for tensor of size \[0",
            on={"torch-geometric": ">=2.1", "torch": "<2.0"},
            cells=["cpu"],
        ),
    ],
    workaround="Aggregate only the sets that have elements, and put the results in their places.",
    apis=["torch_geometric.nn.MedianAggregation"],
    affects=["torch_geometric.nn.MedianAggregation", "torch_geometric.nn.QuantileAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def medians(cell, index):
    return cell.place(nn.MedianAggregation())(cell.tensor([[5]]), index)


@BUG.xfail
def test_reported(cell):
    assert_close(medians(cell, cell.ids([1])), [[0], [5]], cell)


@BUG.xfail
def test_without_any_element(cell):
    x = cell.tensor([[5]], requires_grad=True)
    cell.place(nn.MedianAggregation())(x[:0], cell.ids([]), dim_size=2).sum().backward()
    assert_close(x.grad, [[0]], cell, "the gradient")


def test_workaround(cell):
    nodes, index = cell.ids([1]).unique(return_inverse=True)
    assert_close(cell.tensor([[0], [0]]).index_copy(0, nodes, medians(cell, index)), [[0], [5]], cell)

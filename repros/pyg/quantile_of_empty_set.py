"""Median and quantile aggregation fail if the first node has no neighbours.

The position of the quantile is looked up for an empty set too, and masked afterwards. For the first set it lies before
the start of the data, as it does from 2.4 for any empty set beside a single element. Before 2.4, that of an empty last
set could lie past the end. With no data at all, torch 1 notices only in backward.
"""

from statistics import median_low

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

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
        Raises("RuntimeError", r"device-side assert triggered", on={"torch-geometric": ">=2.1"}, cells=["cuda"]),
    ],
    workaround="Aggregate only the sets that have elements, and put the results in their places.",
    apis=["torch_geometric.nn.MedianAggregation"],
    affects=["torch_geometric.nn.MedianAggregation", "torch_geometric.nn.QuantileAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.nn.MedianAggregation", "torch_geometric.nn.QuantileAggregation"],
            data="the first node of a graph or batch has no neighbours",
        )
    ],
)

REPORTED = Graph(4, [(0, 1)], x=[[5], [0], [0], [0]])


def medians(data, cell):
    return cell.place(nn.MedianAggregation())(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))


@BUG.xfail
def test_reported(cell):
    data, graph = on_pyg.loaded(REPORTED, cell)
    assert_close(medians(data, cell), graph.reduced(median_low), cell)


@BUG.xfail
def test_without_any_element(cell):
    x = cell.tensor([[5], [6]], requires_grad=True)
    on_pyg.per_node(lambda data: medians(data, cell), Graph(2, []), cell, x).sum().backward()
    assert_close(x.grad, [[0], [0]], cell, "the gradient")


@BUG.xfail(when=lambda graph: graph.in_degrees[0] == 0 or len(graph.edges) == 1)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(medians(data, cell), graph.reduced(median_low), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    nodes, sets = data.edge_index[1].unique(return_inverse=True)
    found = cell.place(nn.MedianAggregation())(data.x[data.edge_index[0]], sets)
    assert_close(data.x.new_zeros(data.x.shape).index_copy(0, nodes, found), graph.reduced(median_low), cell)

"""The quantile of a set depends on how many elements come before it, and in half precision may be another set's.

The set's offset is added to the quantile's position in floating point, before that is rounded. So "nearest" breaks a
tie by the parity of the offset, and past 256 elements in bfloat16, or 2048 in float16, the sum itself is rounded.
"""

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1"}),
        WrongValue(on={"torch-geometric": ">=2.1"}, cells=["fp16", "bf16"], label="half"),
    ],
    workaround='Use another interpolation than "nearest", and leave this module in float32.',
    apis=["torch_geometric.nn.QuantileAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.QuantileAggregation",
            "interpolation == 'nearest'",
            data="a quantile lies halfway between two elements",
        ),
        Trigger(
            ["torch_geometric.nn.QuantileAggregation", "torch_geometric.nn.MedianAggregation"],
            data="the module is cast to half precision, and given some hundreds of elements",
            label="half",
        ),
    ],
)

REPORTED = Graph(3, [(2, 0), (1, 0), (0, 1), (1, 2), (2, 2)], x=[[0], [1], [2]])
# From either end, the only message to node 1 is at a place that neither half precision can hold.
BETWEEN_HUBS = Graph(3, [(0, 0)] * 4097 + [(1, 1)] + [(2, 2)] * 2049, x=[[0], [5], [0]])


def check_nearest(graph, cell):
    data, graph = on_pyg.loaded(graph, cell)
    src, dst = data.edge_index
    aggr = cell.place(nn.QuantileAggregation(0.5, "nearest"))
    right = graph.reduced(lambda values: sorted(values)[round((len(values) - 1) / 2)])
    right = [row for row, degree in zip(right, graph.in_degrees) if degree]  # See `quantile_of_empty_set`.
    assert_close(aggr(data.x[src], dst.unique(return_inverse=True)[1]), right, cell)


def has_tie_at_odd_offset(graph):
    return any(size and size % 2 == 0 and sum(graph.in_degrees[:v]) % 2 for v, size in enumerate(graph.in_degrees))


def middle_median(aggr, cell):
    return on_pyg.per_node(lambda data: aggr(data.x[data.edge_index[0]], data.edge_index[1]), BETWEEN_HUBS, cell)[1]


@BUG.xfail
def test_reported(cell):
    check_nearest(REPORTED, cell)


@BUG.xfail(when=has_tie_at_odd_offset)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check_nearest(graph, cell)


@BUG.xfail("half")
def test_half(cell):
    assert_close(middle_median(cell.place(nn.MedianAggregation()), cell), [5], cell)


def test_workaround(cell):
    assert_close(middle_median(nn.MedianAggregation().to(cell.device), cell), [5], cell)

"""`PowerMeanAggregation` never returns more than the p-th root of 100, which is 10 for a quadratic mean.

To keep its powers finite, it clamps its inputs to 100 on purpose, and then the mean of their powers too. So values well
below 100 are cut off, and lose their gradient. From 2.8 the bound is the option `clamp_max`. Its new floor `clamp_min`
is also applied twice, which makes the quadratic mean of no input, or of small ones, 0.01.
"""

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#10366"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Scale the features down before it, and up again after.",
    apis=["torch_geometric.nn.PowerMeanAggregation"],
    affects=["torch_geometric.nn.PowerMeanAggregation", "torch_geometric.nn.GENConv"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    pitfall=True,
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.PowerMeanAggregation",
            "p not in (1, 1.0) or learn == True",
            data="the mean of a set's p-th powers exceeds 100",
        ),
        Trigger(
            "torch_geometric.nn.GENConv",
            "aggr in ('power', 'powermean') and (p not in (1, 1.0) or learn_p == True)",
            data="the mean of a set's p-th powers exceeds 100",
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[4], [4]])


def quadratic_means(graph):
    """Of the messages 4 |x| + 4, which lie between 4 and 20, at each node that has neighbours."""
    messages = [[4 * abs(value) + 4 for value in graph.x[u]] for u in graph.src]
    rows = graph.reduced(lambda values: (sum(value**2 for value in values) / len(values)) ** 0.5, messages)
    return [row for row, degree in zip(rows, graph.in_degrees) if degree]


def check(graph, cell, scale=1):
    data, graph = on_pyg.loaded(graph, cell)
    src, dst = data.edge_index
    means = scale * nn.PowerMeanAggregation(2.0)((4 * data.x[src].abs() + 4) / scale, dst)
    assert_close(means[dst.unique()], quadratic_means(graph), cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: max(map(max, quadratic_means(graph))) > 10)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its input is scaled."""
    check(graph, cell, scale=16)

"""In float16, `StdAggregation` still gives 0.003 for a node with no neighbours, or with equal ones.

The fix for `std_of_equal_values` zeroes what is at most the root of 1e-5. float16 rounds 1e-5 up, so its root is more.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#7334"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"}, cells=["fp16"])],
    workaround="Aggregate in float32, and cast the result back.",
    apis=["torch_geometric.nn.StdAggregation"],
    requires={"torch-geometric": ">=2.4"},  # Until then it showed in every precision.
    confirmed={"torch-geometric": "2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.nn.StdAggregation", data="a node has no neighbours, or equal ones")],
)

REPORTED = Graph(3, [(0, 1), (2, 1)], x=[[3], [5], [3]])


def vary(graph):
    return graph.reduced(lambda values: len(set(values)) > 1)


def check(graph, cell, dtype):
    def deviations(data):
        src, dst = data.edge_index
        return nn.StdAggregation()(data.x[src].to(dtype), dst, dim_size=len(data.x)).to(data.x)

    rows = zip(on_pyg.per_node(deviations, graph, cell).tolist(), vary(graph))
    found = [value for row, varied in rows for value, varies in zip(row, varied) if not varies]
    assert_equal(found, [0] * len(found), "the deviations of equal values")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, cell.dtype)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, torch.float32)

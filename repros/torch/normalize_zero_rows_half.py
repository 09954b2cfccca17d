"""In float16, `normalize` turns a row of zeros into NaN, such as the sum at a node without neighbours.

It keeps the norm above an epsilon of 1e-12, which float16 rounds to 0.
"""

import math

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#32137",
    symptoms=[WrongValue(on={"torch": ">=1.9"}, cells=["fp16"])],
    workaround="Pass `eps=1e-4`.",
    severity="medium",
    apis=["torch.nn.functional.normalize"],
    affects=["torch.nn.functional.normalize", "torch_geometric.nn.GENConv"],
    triggers=[
        Trigger(
            "torch.nn.functional.normalize",
            "eps < 1e-7",
            data="a row is all zeros",
        )
    ],
    confirmed={"torch": "2.3.1 2.7.1 2.15.0"},
    requires={"torch": ">=1.9"},  # The oldest that the table runs on.
)

REPORTED = Graph(2, [(0, 1)], x=[[3, 4], [0, 0]])


def by_default(rows):
    return torch.nn.functional.normalize(rows)


def check(normalize, graph, cell):
    def layer(data):
        return normalize(torch.zeros_like(data.x).index_add(0, data.edge_index[1], data.x[data.edge_index[0]]))

    right = [[value / (math.hypot(*row) or 1) for value in row] for row in graph.reduced(sum)]
    assert_close(on_pyg.per_node_in_torch(layer, graph, cell), right, cell)


@BUG.xfail
def test_reported(cell):
    check(by_default, REPORTED, cell)


@BUG.xfail(when=lambda graph: [0, 0] in graph.reduced(sum))
@given_graphs()
def test_any_graph(cell, graph):
    check(by_default, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(lambda rows: torch.nn.functional.normalize(rows, eps=1e-4), graph, cell)

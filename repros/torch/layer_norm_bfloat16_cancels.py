"""In bfloat16 on a CPU, `LayerNorm` gives a row of equal values large outputs, and not zeros.

The kernel scales the row and its mean apart, and rounds both before it subtracts them.
"""

import math

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.10,<1.12 || ==1.13.*"}, cells=["cpu-bf16"])],
    workaround="Normalise in float32, and cast the result back.",
    severity="medium",
    apis=["torch.nn.functional.layer_norm"],
    triggers=[
        Trigger(
            ["torch.nn.LayerNorm", "torch.nn.functional.layer_norm"],
            data="a row's values lie close together, and far from 0",
        )
    ],
    requires={"torch": ">=1.10"},
    confirmed={"torch": "1.10.2 1.13.1"},
    clean={"torch": "1.12.1 2.0.1"},
)

REPORTED = Graph(2, [(0, 1)], x=[[20, 20], [7, 7]])


def check(graph, cell, passed):
    out = on_pyg.per_node_in_torch(lambda data: torch.nn.functional.layer_norm(passed(data.x), (2,)), graph, cell)
    first = [(a - b) / math.sqrt((a - b) ** 2 + 4e-5) for a, b in graph.x]
    assert_close(out, [[value, -value] for value in first], cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda x: x)


@BUG.xfail(when=lambda graph: any(a == b for a, b in graph.x))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, lambda x: x)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda x: x.float())

"""With pyg-lib, a second derivative through `HeteroDictLinear` fails, and so does a gradient penalty.

It always multiplies with `grouped_matmul`, whose backward writes its products with `out=`.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"matmul\(\): functions with out=\.\.\. arguments don't support automatic differentiation",
            through=["pyg_lib"],
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.0", "pyg-lib": ""},
        )
    ],
    workaround="Call the layer of each type, in `lins`.",
    apis=["torch_geometric.nn.HeteroDictLinear"],
    confirmed={"torch-geometric": "2.3.1", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.5.3 2.6.1 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.HeteroDictLinear",
            data="a gradient through it is differentiated again",
            beside=["torch.autograd.grad"],
        )
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [5]])


def check(graph, cell, apply):
    layer = on_pyg.with_unit_weights(nn.HeteroDictLinear(1, 1, ["a"]), cell)
    x = cell.tensor([row[:1] for row in graph.x], requires_grad=True)
    out = on_pyg.per_node(lambda data: apply(layer, data.x), graph, cell, x)
    (slope,) = torch.autograd.grad(out.pow(2).sum(), x, create_graph=True)
    assert_close(torch.autograd.grad(slope.sum(), x)[0], [[2]] * len(x), cell, "the second derivative of a square")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda layer, x: layer({"a": x})["a"])


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda layer, x: layer({"a": x})["a"])


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda layer, x: layer.lins["a"](x))

"""`LayerNorm` after a linear layer fails on a dtype mismatch under autocast on a CPU.

Its input is then bfloat16 and its weights are float32, and the CPU kernel takes one dtype for both. From torch
1.12 only the backward kernel does.
"""

import math

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="pytorch/pytorch#81851",
    symptoms=[
        Raises("RuntimeError", r"scalar type BFloat16 but found Float", on={"torch": ">=1.10,<2.0"}, cells=["cpu-amp"])
    ],
    workaround="Cast the norm's input to the dtype of its weights.",
    severity="low",
    apis=["torch.nn.LayerNorm"],
    affects=[
        "torch.nn.LayerNorm",
        "dgl.nn.pytorch.TWIRLSConv",
        "torch_geometric.nn.EquilibriumAggregation",
        "torch_geometric.nn.GENConv",
        "dgl.nn.pytorch.EGTLayer",
        "dgl.nn.pytorch.GraphormerLayer",
    ],
    triggers=[
        Trigger(
            ["torch.nn.LayerNorm", "torch.nn.functional.layer_norm"],
            data="its input comes from a linear layer",
        ),
        Trigger(
            ["dgl.nn.EGTLayer", "dgl.nn.GraphormerLayer", "torch_geometric.nn.EquilibriumAggregation"],
        ),
        Trigger(
            ["dgl.nn.TWIRLSConv", "torch_geometric.nn.GENConv"],
            "norm == 'layer'",
        ),
    ],
    fix="pytorch/pytorch#81851",
    requires={"torch": ">=1.10"},  # The first with autocast on a CPU.
    confirmed={"torch": "1.10.2 1.11.0 1.12.1"},
    clean={"torch": "2.0.1 2.3.1 2.16.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 3], [2, 2]])


def check(graph, cell, passed):
    norm = cell.place(torch.nn.LayerNorm(2))

    def layer(data):
        sums = torch.zeros_like(data.x).index_add(0, data.edge_index[1], data.x[data.edge_index[0]])
        return norm(passed(torch.nn.functional.linear(sums, cell.tensor([[1, 0], [0, 1]]))))

    out = on_pyg.per_node_in_torch(layer, graph, cell)
    first = [(a - b) / math.sqrt((a - b) ** 2 + 4 * norm.eps) for a, b in graph.reduced(sum)]
    assert_close(out, [[value, -value] for value in first], cell)
    out.sum().backward()
    assert_close(norm.weight.grad, [sum(first), -sum(first)], cell, "the gradient", scale=graph.num_nodes)


def has_close_sums(graph):
    return any(8 * abs(a - b) < abs(a + b) for a, b in graph.reduced(sum))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda x: x)


@BUG.xfail
@meets("layer_norm_bfloat16_cancels", when=has_close_sums)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda x: x)


@meets("layer_norm_bfloat16_cancels", when=has_close_sums)
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda x: x.to(cell.dtype))

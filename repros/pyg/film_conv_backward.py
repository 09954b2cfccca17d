"""Backward through `FiLMConv` fails on a variable that was "modified by an inplace operation".

It adds the messages in place to the output of a ReLU, which torch keeps for backward since 1.10.
"""

import torch
from torch_geometric.nn import FiLMConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"modified by an inplace operation: .* output 0 of ReluBackward",
            on={"torch-geometric": ">=2.0,<2.0.3", "torch": ">=1.10"},
        )
    ],
    workaround="Pass `act=torch.nn.LeakyReLU(0.0)`, which is the same function and keeps its input.",
    apis=["torch_geometric.nn.FiLMConv"],
    fix="PyG 2.0.3",
    confirmed={"torch-geometric": "2.0.0 2.0.2", "torch": "2.3.1"},
    clean={"torch-geometric": "2.0.3 2.0.4 2.6.1", "torch": "1.9.0"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.FiLMConv", "not given(act)")],
)

REPORTED = Graph(2, [(0, 1)])


def check(conv, graph, cell):
    """With every weight 1, a node gives x_i * x_i + x_i, and the mean of (x_i + 1) * (x_j + 1). Each x is 2."""
    conv, x = cell.place(conv), cell.tensor([[2]] * graph.num_nodes, requires_grad=True)
    for weight in conv.parameters():
        torch.nn.init.ones_(weight)
    on_pyg.per_node(lambda data: conv(data.x, data.edge_index), graph, cell, x).sum().backward()
    right = [5 + sum(3 * edge.count(node) / graph.in_degrees[edge[1]] for edge in graph.edges) for node in graph.nodes]
    assert_close(x.grad[:, 0], right, cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(FiLMConv(1, 1), REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(FiLMConv(1, 1), graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(FiLMConv(1, 1, act=torch.nn.LeakyReLU(0.0)), graph, cell)

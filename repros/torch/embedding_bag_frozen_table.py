"""`embedding_bag` trips an internal assertion if its weights require grad and its table does not.

Only the table decides whether autograd is skipped. Learnt edge weights over fixed features meet this.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#136457",
    related=["pytorch/functorch#469"],
    symptoms=[Raises("RuntimeError", r"isDifferentiableType\(variable\.scalar_type", on={"torch": ">=1.7,<2.6"})],
    workaround="Pass a detached table that requires grad: table.detach().requires_grad_().",
    severity="low",
    apis=["torch.nn.functional.embedding_bag(per_sample_weights)"],
    triggers=[
        Trigger(
            "torch.nn.functional.embedding_bag",
            "per_sample_weights != None",
            data="the weights require grad, and the table does not",
        ),
        Trigger(
            "torch.nn.EmbeddingBag",
            "call.per_sample_weights != None",
            data="the weights require grad, and the table does not",
        ),
    ],
    fix="torch 2.6.0",
    confirmed={"torch": "1.7.1 1.8.1 1.9.0 1.10.2 1.11.0 1.12.1 1.13.1 2.0.0 2.0.1 2.1.2 2.2.1 2.3.1 2.4.1 2.5.1"},
    clean={"torch": "1.1.0 1.4.0 1.5.1 1.6.0 2.6.0 2.7.1 2.9.1 2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(5, [(source, node) for node in range(3) for source in range(1, 5)])


def weight_gradient(graph, cell, frozen):
    w = cell.tensor(graph.w, requires_grad=True)

    def layer(data):
        table, (source, destination) = data.x.detach().requires_grad_(not frozen), data.edge_index
        bags = torch.nn.functional.embedding_bag(source[:, None], table, mode="sum", per_sample_weights=data.w[:, None])
        return data.x.new_zeros(data.x.shape).index_add(0, destination, bags)

    return torch.autograd.grad(on_pyg.per_node_in_torch(layer, graph, cell, w=w).sum(), w)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(weight_gradient(REPORTED, cell, frozen=True), [3, 2, 6, 5] * 3, cell, "the gradient")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(weight_gradient(graph, cell, frozen=True), [sum(graph.x[u]) for u in graph.src], cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its table requires grad."""
    assert_close(weight_gradient(graph, cell, frozen=False), [sum(graph.x[u]) for u in graph.src], cell, "the gradient")

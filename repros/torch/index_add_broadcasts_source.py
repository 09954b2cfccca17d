"""`index_add` takes a source with too few dimensions, which it should refuse, and fails only in backward.

The CPU kernel adds the source slice by slice, which broadcasts, and the backward formula knows nothing of that.
"""

import re

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#92576",
    related=["pytorch/pytorch#71155"],
    symptoms=[Raises("RuntimeError", r"the number of sizes provided \(1\)", on={"torch": ">=1.5,<2.1"}, cells=["cpu"])],
    workaround="Expand the source to the width of the output: source.view(-1, 1).expand(-1, width).",
    severity="low",
    apis=["torch.Tensor.index_add"],
    triggers=[
        Trigger(
            ["torch.index_add", "torch.Tensor.index_add", "torch.Tensor.index_add_"],
            data="the source has fewer dimensions than the output",
        )
    ],
    fix="torch 2.1.0; pytorch/pytorch#100321",
    requires={"torch": ">=1.5"},  # An older torch refuses the source in other words, or broadcasts in backward too.
    confirmed={"torch": "1.5.1 1.6.0 1.7.1 1.8.1 1.9.0 1.10.2 1.11.0 1.12.1 1.13.1 2.0.0 2.0.1"},
    clean={"torch": "2.1.2 2.2.1 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(1, 0), (1, 2)], w=[2, 4])


def weight_gradient(graph, cell, shape):
    """Each weight is added to both columns of its edge's destination."""
    w = cell.tensor(graph.w, requires_grad=True)

    def layer(data):
        return torch.zeros_like(data.x).index_add(0, data.edge_index[1], shape(data.w))

    return torch.autograd.grad(on_pyg.per_node_in_torch(layer, graph, cell, w=w).sum(), w)[0]


def is_refused(graph, cell):
    try:
        weight_gradient(graph, cell, lambda w: w)
    except RuntimeError as error:
        if re.search("source tensor shape must match|different slice sizes", str(error)):
            return True
        raise
    return False


@BUG.xfail
def test_reported(cell):
    assert_equal(is_refused(REPORTED, cell), True, "the refusal")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(is_refused(graph, cell), True, "the refusal")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(weight_gradient(graph, cell, lambda w: w[:, None].expand(-1, 2)), [2] * len(graph.edges), cell)

"""`gather` returns other elements for an expanded index than for a contiguous copy of it.

A CPU fast path copies whole rows when the index is constant along all but its first dimension, which it judges from
the strides. An index of shape [1, N, F] and strides (1, 1, 0) passes, so its first entry is used for all N.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#129093",
    symptoms=[
        WrongValue(on={"torch": ">=2.0,<2.5"}, cells=["cpu-fp32", "cpu-bf16", "cpu-amp"]),
        WrongValue(on={"torch": ">=2.5,<2.6"}, cells=["cpu"]),
    ],
    workaround="Call .contiguous() on the index.",
    severity="medium",
    apis=["torch.gather"],
    triggers=[
        Trigger(
            ["torch.gather", "torch.Tensor.gather"],
            "dim == 0",
            data="the index has the shape [1, N, F], and is expanded along F",
        )
    ],
    fix="torch 2.6.0",
    confirmed={"torch": "2.0.0 2.0.1 2.1.2 2.2.1 2.3.1 2.4.1 2.5.1"},
    clean={"torch": "1.0.0 1.1.0 1.5.1 1.6.0 1.9.0 1.10.2 1.12.1 1.13.1 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(4, [(0, 1), (0, 3), (2, 1)], x=[[1, 2], [-3, 4], [5, 6], [-7, 8]])


def chosen(graph, cell, prepare):
    """Each node picks one of two layers' outputs, x or -x, whichever has a first feature that is not negative."""

    def layer(data):
        choice = (data.x[:, :1].float() < 0).long()
        index = choice.t().unsqueeze(2).expand(-1, -1, 2)
        negated = (-data.x.float()).to(data.x.dtype)
        return torch.stack([data.x, negated]).gather(0, prepare(index))[0]

    return on_pyg.per_node_in_torch(layer, graph, cell)


def by_hand(graph):
    return [[-a, -b] if a < 0 else [a, b] for a, b in graph.x]


@BUG.xfail
def test_reported(cell):
    assert_close(chosen(REPORTED, cell, lambda index: index), [[1, 2], [3, -4], [5, 6], [7, -8]], cell)


@BUG.xfail(when=lambda graph: len({a < 0 for a, _ in graph.x}) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(chosen(graph, cell, lambda index: index), by_hand(graph), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its index is contiguous."""
    assert_close(chosen(graph, cell, torch.Tensor.contiguous), by_hand(graph), cell)

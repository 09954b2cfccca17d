"""The mean of `scatter_reduce` is too close to zero.

By default the value that the output already holds takes part, so n messages into a tensor of zeros are divided by
n + 1. This is documented.
"""

from statistics import mean

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#142330",
    related=["iMoonLab/DeepHypergraph#51"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch": ">=1.12"})],
    workaround="Pass include_self=False.",
    apis=["torch.Tensor.scatter_reduce(include_self)"],
    confirmed={"torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)], x=[[0, 0], [2, 2], [4, 4]])


def neighbour_means(graph, cell, **options):
    def layer(data):
        messages = data.x[data.edge_index[0]]
        index = data.edge_index[1].view(-1, 1).expand_as(messages)
        return torch.zeros_like(data.x).scatter_reduce(0, index, messages, "mean", **options)

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_means(REPORTED, cell)[0], [3, 3], cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(neighbour_means(graph, cell), graph.reduced(mean), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(neighbour_means(graph, cell, include_self=False), graph.reduced(mean), cell)

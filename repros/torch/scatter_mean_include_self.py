"""The mean of `scatter_reduce` is too close to zero.

By default the value that the output already holds takes part, so n messages into a tensor of zeros are divided by
n + 1. This is documented.
"""

from statistics import mean

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#142330",
    related=["iMoonLab/DeepHypergraph#51"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch": ">=1.12"})],
    workaround="Pass include_self=False.",
    severity="high",
    apis=["torch.Tensor.scatter_reduce(include_self)"],
    triggers=[
        Trigger(
            [
                "torch.scatter_reduce",
                "torch.Tensor.scatter_reduce",
                "torch.Tensor.scatter_reduce_",
                "torch.Tensor.index_reduce",
                "torch.Tensor.index_reduce_",
            ],
            "reduce == 'mean' and include_self == True",
            data="the output starts as zeros that are not meant to count",
        )
    ],
    confirmed={"torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)], x=[[0, 0], [2, 2], [4, 4]])


def by_default(out, index, messages):
    return out.scatter_reduce(0, index, messages, reduce="mean")


def without_self(out, index, messages):
    return out.scatter_reduce(0, index, messages, reduce="mean", include_self=False)


def neighbour_means(reduce, graph, cell):
    def layer(data):
        messages = data.x[data.edge_index[0]]
        index = data.edge_index[1].view(-1, 1).expand_as(messages)
        return reduce(torch.zeros_like(data.x), index, messages)

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_means(by_default, REPORTED, cell)[0], [3, 3], cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(neighbour_means(by_default, graph, cell), graph.reduced(mean), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(neighbour_means(without_self, graph, cell), graph.reduced(mean), cell)

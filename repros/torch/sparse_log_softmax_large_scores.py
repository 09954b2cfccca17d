"""`torch.sparse.log_softmax` rounds its results to whole numbers when the scores are large.

The CPU kernel adds the logarithm of the sum to the row's maximum before it subtracts both, and that addition rounds
the logarithm away. The dense operator subtracts the maximum first.
"""

import math

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#152293",
    symptoms=[WrongValue(on={"torch": ">=1.6,<2.10"}, cells=["cpu"])],
    workaround="Take the logarithm of torch.sparse.softmax.",
    severity="medium",
    apis=["torch.sparse.log_softmax"],
    triggers=[
        Trigger("torch.sparse.log_softmax", data="a row's largest score is far from 0, as that of a masked row is")
    ],
    fix="torch 2.10.0; pytorch/pytorch#161959",
    confirmed={"torch": "1.6.0 1.8.1 1.9.0 1.10.2 1.12.1 1.13.1 2.0.0 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1"},
    clean={"torch": "2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(4, [(source, node) for node in range(4) for source in range(3)])


def built_in(scores):
    return torch.sparse.log_softmax(scores, 1).coalesce().values()


def logarithm(scores):
    return torch.sparse.softmax(scores, 1).coalesce().values().log()


def summed_log_attention(log_softmax, graph, cell):
    """All edges have the same score, so each of a node's n edges has an attention of 1/n."""

    def layer(data):
        destination = data.edge_index[1]
        entries = torch.stack([destination, torch.arange(len(destination), device=cell.device)])
        scores = torch.sparse_coo_tensor(entries, torch.ones_like(data.w) * -1e7, (len(data.x), len(destination) + 1))
        return data.x.new_zeros(len(data.x)).index_add(0, destination.sort()[0], log_softmax(scores))

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(summed_log_attention(built_in, REPORTED, cell), [-3 * math.log(3)] * 4, cell)


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(summed_log_attention(built_in, graph, cell), [-math.log(n**n) for n in graph.in_degrees], cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(summed_log_attention(logarithm, graph, cell), [-math.log(n**n) for n in graph.in_degrees], cell)

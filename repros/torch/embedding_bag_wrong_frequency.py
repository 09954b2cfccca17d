"""With `scale_grad_by_freq`, `embedding_bag` divides a row's gradient by the frequency of another row.

The CPU kernel looks up the count of the k-th sorted index where it means that of the k-th distinct one. The two differ
after the first index that repeats.
"""

import torch.nn.functional as F

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#190063",
    symptoms=[WrongValue(on={"torch": "<2.14"}, cells=["cpu"])],
    workaround="Look the rows up with embedding(scale_grad_by_freq=True), and sum them yourself.",
    severity="medium",
    apis=["torch.nn.functional.embedding_bag"],
    affects=["torch.nn.functional.embedding_bag", "torch.nn.functional.embedding"],
    triggers=[Trigger(["torch.nn.functional.embedding_bag", "torch.nn.EmbeddingBag"], "scale_grad_by_freq == True")],
    fix="torch 2.14.0; pytorch/pytorch#190264",
    confirmed={"torch": "1.0.0 1.1.0 1.5.1 1.6.0 1.9.0 1.10.2 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.13.0"},
    clean={"torch": "2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(4, [(0, 3), (1, 3), (0, 2), (1, 1), (0, 0), (2, 0)])


def bagged(ids, table):
    return F.embedding_bag(ids, table, ids.new_zeros(1), mode="sum", scale_grad_by_freq=True)


def looked_up(ids, table):
    return F.embedding(ids, table, scale_grad_by_freq=True).sum(0)


def gradient(pool, graph, cell):
    """Of the sum of the rows of all destinations. Scaled by frequency, it is 1 for each node that is read at all."""

    def layer(data):
        table = data.x.clone().requires_grad_()
        pool(data.edge_index[1].contiguous(), table).sum().backward()
        return table.grad[:, 0]

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(bagged, REPORTED, cell), [1, 1, 1, 1], cell, "the gradient")


@BUG.xfail(when=lambda graph: len(set(graph.in_degrees) - {0}) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(gradient(bagged, graph, cell), [min(n, 1) for n in graph.in_degrees], cell, "the gradient")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(gradient(looked_up, graph, cell), [min(n, 1) for n in graph.in_degrees], cell, "the gradient")

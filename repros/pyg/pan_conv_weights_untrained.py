"""`PANConv` gives the weights of its shorter paths only a part of their gradient.

Each power of the matrix is the one before times A, and torch-sparse's product of sparse matrices cuts the gradient.
The reports are about that product.
"""

from torch_geometric.nn import PANConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="rusty1s/pytorch_sparse#45",
    related=["pyg-team/pytorch_geometric#1621"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0", "torch-sparse": ""})],
    workaround="Detach the path weights and leave them fixed.",
    apis=["torch_geometric.nn.PANConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.6.1 2.7.0"},
    requires={"torch-sparse": ""},
    severity="high",
    triggers=[Trigger("torch_geometric.nn.PANConv", "filter_size != 0", data="its path weights are trained")],
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1], [1]])


def gradients(graph, cell, frozen=False):
    """Of the sum of the outputs. With path weights w0 = 2 and w1 = 3, that is w0 * own + w0 * w1 * passed."""
    conv = on_pyg.with_unit_weights(PANConv(1, 1, filter_size=1), cell)
    conv.weight.data = cell.tensor([2, 3])
    conv.weight.requires_grad_(not frozen)
    data, _ = on_pyg.loaded(graph, cell)
    conv(data.x[:, :1].abs(), data.edge_index)[0].sum().backward()
    return conv.weight.grad, conv.lin.weight.grad


def own_and_passed(graph):
    degree = [len({node, *(u for u, v in graph.edges if v == node)}) for node in graph.nodes]
    paths = [(node, node) for node in graph.nodes], graph.edges
    return [sum(abs(graph.x[u][0]) / (degree[u] * degree[v]) ** 0.5 for u, v in pairs) for pairs in paths]


@BUG.xfail
@meets("convolutions_assume_float32", "PANConv")
def test_reported(cell):
    assert_close(gradients(REPORTED, cell)[0], [4, 2], cell)


@BUG.xfail(when=lambda graph: own_and_passed(graph)[1])
@meets("convolutions_assume_float32", "PANConv")
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    own, passed = own_and_passed(graph)
    assert_close(gradients(graph, cell)[0], [own + 3 * passed, 2 * passed], cell)


@meets("convolutions_assume_float32", "PANConv")
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: the path weights are frozen."""
    own, passed = own_and_passed(graph)
    assert_close(gradients(graph, cell, frozen=True)[1], [[2 * own + 6 * passed]], cell)

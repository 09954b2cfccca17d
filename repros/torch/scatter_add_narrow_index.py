"""`scatter_add_` takes an index narrower than its source, fills one column in silence, then fails in backward.

The index is not broadcast: with shape [E, 1], only column 0 of an [E, 5] source is read. Backward returns a gradient
in the shape of the index, which autograd rejects.
"""

import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="PyTorch forum, a thread on ScatterAddBackward returning an invalid gradient in a PyG layer",
    related=["pytorch/pytorch#27614", "pytorch/pytorch#94336", "pytorch/pytorch#188843"],
    symptoms=[
        WrongValue(on={"torch": ">=1.5"}, label="forward"),
        Raises(
            "RuntimeError",
            r"ScatterAddBackward0? returned an invalid gradient at index 1 - got \[\d+, 1\] but expected shape",
            on={"torch": ">=1.6"},
        ),
        Raises("RuntimeError", r"Size does not match at dimension 1", on={"torch": ">=1.5,<1.6"}),
    ],
    workaround="Expand the index to the shape of the source: index.view(-1, 1).expand_as(source).",
    severity="medium",
    apis=["torch.Tensor.scatter_add_"],
    triggers=[
        Trigger(
            ["torch.scatter_add", "torch.Tensor.scatter_add", "torch.Tensor.scatter_add_"],
            data="the index has fewer columns than the source",
        )
    ],
    requires={"torch": ">=1.5"},  # An older torch reads past the end of the index.
    confirmed={"torch": "1.5.1 1.6.0 1.9.0 1.10.2 1.13.1 2.0.1 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.13.0 2.15.0 2.16.0"},
)

# The data was never posted. Here 18 edges end in the five seeds of one batch, which gives the posted message.
REPORTED = Graph(10, [(edge % 10, edge % 5) for edge in range(18)], x=[[1, 2, 3, 4, 5]] * 10)


def narrow(index, source):
    return index.view(-1, 1)


def expanded(index, source):
    return index.view(-1, 1).expand_as(source)


def neighbour_sums(graph, cell, shape_index, x=None):
    def layer(data):
        source = data.x[data.edge_index[0]]
        return torch.zeros_like(data.x).scatter_add_(0, shape_index(data.edge_index[1], source), source)

    return on_pyg.per_node_in_torch(layer, graph, cell, x)


def input_gradient(graph, cell, shape_index):
    x = cell.tensor(graph.x, requires_grad=True)
    neighbour_sums(graph, cell, shape_index, x).sum().backward()
    return x.grad[:, -1]


@BUG.xfail
def test_reported(cell):
    assert_close(input_gradient(REPORTED, cell, narrow), [2] * 8 + [1] * 2, cell, "the gradient")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(input_gradient(graph, cell, narrow), graph.out_degrees, cell, "the gradient")


@BUG.xfail("forward", when=lambda graph: any(any(row[1:]) for row in graph.reduced(sum)))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_forward_fills_every_column(cell, graph):
    assert_close(neighbour_sums(graph, cell, narrow), graph.reduced(sum), cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, expanded), graph.reduced(sum), cell)
    assert_close(input_gradient(graph, cell, expanded), graph.out_degrees, cell, "the gradient")

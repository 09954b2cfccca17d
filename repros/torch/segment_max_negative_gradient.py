"""`segment_reduce` gives each value that ties for a maximum the whole gradient, if that gradient is negative.

Backward shares the gradient among the ties by dividing the entries that it has written, and finds those by their being
above zero.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.12"})],
    workaround='Use scatter_reduce with "amax", starting from a tensor of -inf.',
    severity="medium",
    apis=["torch.segment_reduce", "torch.Tensor.scatter_reduce(include_self)"],
    affects=[
        "torch.segment_reduce",
        "torch.Tensor.scatter_reduce(include_self)",
        "torch_geometric.nn.MaxAggregation",
        "torch_geometric.nn.MinAggregation",
        "torch_geometric.nn.MultiAggregation",
        "torch_geometric.utils.segment",
    ],
    triggers=[
        Trigger("torch.segment_reduce", "reduce in ('max', 'min')", data="values tie for a maximum or minimum"),
        Trigger(
            "torch_geometric.utils.segment",
            "reduce in ('max', 'min')",
            data="values tie for a maximum or minimum, and torch-scatter is not installed",
        ),
        Trigger(
            ["torch_geometric.nn.MaxAggregation", "torch_geometric.nn.MinAggregation"],
            "call.ptr != None",
            data="values tie for a maximum or minimum, and torch-scatter is not installed",
        ),
    ],
    confirmed={"torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

SMALLEST = Graph(2, [(1, 0), (0, 1), (0, 1)])


def segmented(messages, index, count):
    return torch.segment_reduce(messages, "max", lengths=torch.bincount(index, minlength=count))


def scattered(messages, index, count):
    return messages.new_full([count], -torch.inf).scatter_reduce(0, index, messages, "amax")


def shift_gradient(maxima, graph, cell):
    """Of minus the maxima, with respect to an amount added to all of a node's messages: -1 if it has any."""

    def layer(data):
        source, destination = data.edge_index[:, data.edge_index[1].argsort()]
        shift = data.x.new_zeros(len(data.x), requires_grad=True)
        out = maxima(data.x[source, 0] + shift[destination], destination, len(data.x))
        return torch.autograd.grad(out, shift, -torch.ones_like(out))[0]

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(shift_gradient(segmented, SMALLEST, cell), [-1, -1], cell, "the gradient")


@BUG.xfail(when=lambda graph: any(row[0] > 1 for row in graph.reduced(lambda values: values.count(max(values)))))
@given_graphs(SMALLEST, where=lambda graph: min(graph.in_degrees))  # An older torch refuses empty input.
def test_any_graph(cell, graph):
    assert_close(shift_gradient(segmented, graph, cell), [-min(n, 1) for n in graph.in_degrees], cell, "the gradient")


@given_graphs(SMALLEST)
def test_workaround(cell, graph):
    assert_close(shift_gradient(scattered, graph, cell), [-min(n, 1) for n in graph.in_degrees], cell, "the gradient")

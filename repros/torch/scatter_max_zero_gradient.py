"""With `include_self=False`, a maximum that equals the output's initial value loses part of its gradient.

Backward counts the excluded initial value among the ties, so a message of 0 into zeros gets 1/2 in place of 1.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.12"}), WrongValue(on={"torch": ">=1.12"}, label="index_reduce")],
    workaround="Start from a tensor of -inf, and fill the rows that no message reached afterwards.",
    severity="medium",
    apis=["torch.Tensor.scatter_reduce(include_self)"],
    affects=[
        "torch.Tensor.scatter_reduce(include_self)",
        "dgl.DGLGraph.adj",
        "torch.index_reduce",
        "torch_geometric.EdgeIndex.matmul",
        "torch_geometric.nn.EGConv",
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.GINConv",
        "torch_geometric.nn.GraphConv",
        "torch_geometric.nn.LEConv",
        "torch_geometric.nn.LGConv",
        "torch_geometric.nn.MaxAggregation",
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.MinAggregation",
        "torch_geometric.nn.MultiAggregation",
        "torch_geometric.nn.SAGEConv",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.nn.aggr.fused.FusedAggregation",
        "torch_geometric.nn.global_max_pool",
        "torch_geometric.nn.max_pool",
        "torch_geometric.nn.max_pool_neighbor_x",
        "torch_geometric.nn.max_pool_x",
        "torch_geometric.utils.coalesce",
        "torch_geometric.utils.scatter",
    ],
    triggers=[
        Trigger(
            [
                "torch.scatter_reduce",
                "torch.Tensor.scatter_reduce",
                "torch.Tensor.scatter_reduce_",
                "torch.Tensor.index_reduce",
                "torch.Tensor.index_reduce_",
            ],
            "reduce in ('amax', 'amin') and include_self == False",
            data="a result equals what the output held before",
        ),
        Trigger(
            "torch_geometric.utils.scatter",
            "reduce in ('max', 'min', 'amax', 'amin')",
            data="a maximum or minimum is exactly 0",
        ),
        Trigger(
            "torch_geometric.nn.MessagePassing", "aggr in ('max', 'min')", data="a maximum or minimum is exactly 0"
        ),
        Trigger(
            [
                "torch_geometric.nn.MaxAggregation",
                "torch_geometric.nn.MinAggregation",
                "torch_geometric.nn.global_max_pool",
                "torch_geometric.nn.max_pool",
                "torch_geometric.nn.max_pool_neighbor_x",
                "torch_geometric.nn.max_pool_x",
            ],
            data="a maximum or minimum is exactly 0",
        ),
    ],
    confirmed={"torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

SMALLEST = Graph(2, [(0, 1)], x=[[0, 0], [1, 1]])


def shift_gradient(graph, cell, initial):
    """Adding the same amount to all messages adds it to their maximum, so this is 1 for each node that has any."""

    def layer(data):
        source, destination = data.edge_index
        shift = data.x.new_zeros(len(data.x), requires_grad=True)
        messages = data.x[source, 0] + shift[destination]
        out = torch.full_like(shift, initial).scatter_reduce(0, destination, messages, "amax", include_self=False)
        return torch.autograd.grad(out, shift, torch.ones_like(out))[0]

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(shift_gradient(SMALLEST, cell, 0), [0, 1], cell, "the gradient")


@BUG.xfail(when=lambda graph: any(graph.reduced(max)[node][0] == 0 for node in graph.dst))
@given_graphs(SMALLEST)
def test_any_graph(cell, graph):
    assert_close(shift_gradient(graph, cell, 0), [min(n, 1) for n in graph.in_degrees], cell, "the gradient")


@BUG.xfail("index_reduce")
def test_index_reduce(cell):
    def layer(data):
        return data.w.new_zeros(len(data.x)).index_reduce(0, data.edge_index[1], data.w, "amax", include_self=False)

    message = cell.tensor([0], requires_grad=True)
    out = on_pyg.per_node_in_torch(layer, SMALLEST, cell, w=message)
    assert_close(torch.autograd.grad(out.sum(), message)[0], [1], cell, "the gradient")


@given_graphs(SMALLEST)
def test_workaround(cell, graph):
    """The call stays: its output starts at -inf."""
    assert_close(shift_gradient(graph, cell, -torch.inf), [min(n, 1) for n in graph.in_degrees], cell, "the gradient")

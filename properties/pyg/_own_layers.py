"""Layers and models as a user writes them. PyG reads their source, so they live in a module that it can import."""

import torch
from torch_geometric import nn


class Differences(nn.MessagePassing):
    """Uses both ends of an edge, and the arguments that PyG fills in.

    PyG compiles a `propagate` for each class. With `generic`, the one that it falls back on is called.
    """

    def forward(self, x, edge_index, edge_weight=None, size=None, generic=False):
        own = x[1] if self.flow == "source_to_target" else x[0]  # A pair goes by the rows of `edge_index`.
        if generic:
            return nn.MessagePassing.propagate(self, edge_index, size=size, x=x, own=own, edge_weight=edge_weight)
        return self.propagate(edge_index, x=x, own=own, edge_weight=edge_weight, size=size)

    def message(self, x_i, x_j, edge_weight, edge_index_j, size_j):
        shape = [-1 if axis == self.node_dim % x_j.dim() else 1 for axis in range(x_j.dim())]
        fan_out = torch.bincount(edge_index_j, minlength=size_j)[edge_index_j]
        return (x_j if x_i is None else x_j - x_i / 2) * (edge_weight / fan_out).view(shape)

    def update(self, inputs, own):
        return inputs if own is None else inputs + own.repeat(*[1] * (own.dim() - 1), inputs.size(-1) // own.size(-1))


class Scores(nn.MessagePassing):
    def forward(self, x, edge_index, edge_attr, generic=False):
        if generic:
            return nn.MessagePassing.edge_updater(self, edge_index, x=x, edge_attr=edge_attr)
        return self.edge_updater(edge_index, x=x, edge_attr=edge_attr)

    def edge_update(self, x_i, x_j, edge_attr):
        return x_i * edge_attr - x_j


class Sums(nn.MessagePassing):
    def forward(self, x, edge_index, generic=False):
        if generic:
            return nn.MessagePassing.propagate(self, edge_index, x=x)
        return self.propagate(edge_index, x=x)

    def message(self, x_j):
        return x_j

    def message_and_aggregate(self, adj_t, x):
        return adj_t.to_dense().to(x.dtype) @ x


class Homogeneous(torch.nn.Module):
    """For `to_hetero`: a module, a method and a function, on nodes and on edges."""

    def __init__(self, width):
        super().__init__()
        self.lin = torch.nn.Linear(width, width)
        self.edge_lin = torch.nn.Linear(width, 1)
        self.conv = nn.GraphConv(width, width)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor, edge_attr: torch.Tensor):
        edge_weight = self.edge_lin(edge_attr).tanh()
        return torch.tanh(self.conv(self.lin(x), edge_index, edge_weight=edge_weight)), edge_weight


class Pooled(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.pool = nn.aggr.SumAggregation()
        self.lin = torch.nn.Linear(width, 2)

    def forward(self, x, batch):
        return self.lin(self.pool(x, batch))

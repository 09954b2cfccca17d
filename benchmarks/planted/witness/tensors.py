"""The tensors that calls of both frameworks are given. None depends on a global seed."""

import zlib

import torch

# Directed, with one self-loop and no repeated edge; every node has an edge in.
SRC = [3, 0, 1, 5, 2, 6, 0, 4, 1, 2, 5, 3, 0, 6, 4, 2]
DST = [1, 1, 2, 4, 0, 5, 3, 6, 0, 2, 1, 4, 2, 3, 1, 5]
# With repeated edges and self-loops; nodes 4 and 6 have no edge.
MULTI_SRC = [2, 0, 0, 1, 3, 3, 5, 1, 2, 0, 1, 5, 3, 2, 0, 1]
MULTI_DST = [1, 1, 1, 0, 3, 2, 0, 1, 3, 2, 2, 3, 3, 1, 5, 3]
# From 7 nodes to 5.
BIPARTITE_DST = [1, 1, 2, 4, 0, 0, 3, 2, 0, 2, 1, 4, 2, 3, 1, 3]

leaves: dict[str, torch.Tensor] = {}  # What the running call is differentiated by.


def noise(name, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(zlib.crc32(name.encode())))


def feature(name, *shape, positive=False):
    values = noise(name, *shape)
    return leaves.setdefault(f"{name}{list(shape)}", (values.abs() + 0.2 if positive else values).requires_grad_())


def rows(*columns):
    """A table with its rows sorted, for edges or nodes whose order is not documented."""
    columns = [column.flatten(1) if column.dim() > 1 else column[:, None] for column in columns]
    table = torch.cat([column.double() for column in columns], dim=1)
    keys = table.detach().round(decimals=4).tolist()
    return table[sorted(range(len(keys)), key=keys.__getitem__)]


def mlp(before, after):
    return torch.nn.Sequential(torch.nn.Linear(before, 5), torch.nn.Tanh(), torch.nn.Linear(5, after))


TOOLS = {"torch": torch, "tensor": torch.tensor, "feature": feature, "noise": noise, "rows": rows, "mlp": mlp}
INPUTS = {
    "x": lambda: feature("x", 7, 4),
    "x0": lambda: feature("x0", 7, 4),
    "x_dst": lambda: feature("x_dst", 5, 4),
    "pos": lambda: feature("pos", 7, 3),
    "e": lambda: feature("e", 16, 4),
    "w": lambda: feature("w", 16, positive=True),
    "node_type": lambda: torch.tensor([1, 0, 0, 1, 1, 0, 1]),
    "edge_type": lambda: torch.tensor([0, 2, 1, 1, 0, 2, 2, 0, 1, 0, 0, 2, 1, 1, 0, 2]),
    "y": lambda: torch.tensor([0, 1, 2, 1, 1, 0, 2]),
}

"""Numbers that are the same on every stack, as a download is."""

from random import Random

import torch

_random = Random(0)


def begin():
    """PyG 2.6's `Sequential` imports the script that builds it, which then loads its dataset a second time."""
    _random.seed(0)


def ids(count, below):
    return torch.tensor([int(below * _random.random()) for _ in range(count)])


def features(rows, width=12):
    return torch.tensor([[_random.random() for _ in range(width)] for _ in range(rows)])


def undirected(nodes, edges):
    pairs = {(u, v) for u, v in ids(2 * edges, nodes).view(-1, 2).tolist() if u != v}
    return torch.tensor(sorted(pairs | {(v, u) for u, v in pairs})).t().contiguous()


def masks(nodes):
    part = torch.arange(nodes) % 4
    return {"train_mask": part < 2, "val_mask": part == 2, "test_mask": part == 3}

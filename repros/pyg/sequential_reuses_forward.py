"""A `Sequential` runs the `forward` of an earlier one, if Python's `random` was seeded alike before both were built.

PyG names the module that it generates by a draw from `random`, and takes a module of that name for its own. A search
over architectures that calls `seed_everything` before each model therefore wires them all like the first.
"""

import random

import torch
from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.5,<2.6"})],
    workaround="Seed `random` differently for each model, or only after building it.",
    apis=["torch_geometric.nn.Sequential"],
    requires={"torch-geometric": ">=2.2"},
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.2 2.5.3"},
    clean={"torch-geometric": "2.4.0 2.6.0 2.6.1 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It takes no graph."},
)


def second_model(cell, first_seed, second_seed):
    random.seed(first_seed)
    nn.Sequential("x, y", [(torch.nn.Identity(), "x -> z")])
    random.seed(second_seed)
    return nn.Sequential("x, y", [(torch.nn.Identity(), "y -> z")])(cell.tensor([1]), cell.tensor([2]))


@BUG.xfail
def test_reported(cell):
    assert_close(second_model(cell, "alike", "alike"), [2], cell)


def test_workaround(cell):
    assert_close(second_model(cell, "one", "another"), [2], cell)

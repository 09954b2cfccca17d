"""In float16, `normalize` turns a row of zeros into NaN, such as the sum at a node without neighbours.

It keeps the norm above an epsilon of 1e-12, which float16 rounds to 0.
"""

import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#32137",
    symptoms=[WrongValue(on={"torch": ">=1.9"}, cells=["fp16"])],
    workaround="Pass `eps=1e-4`.",
    apis=["torch.nn.functional.normalize"],
    affects=["torch.nn.functional.normalize", "torch_geometric.nn.GENConv"],
    confirmed={"torch": "2.3.1 2.7.1 2.15.0"},
    requires={"torch": ">=1.9"},  # The oldest that the table runs on.
    only={"full": "It takes no graph."},
)


ROWS, RIGHT = [[0, 0], [3, 4]], [[0, 0], [0.6, 0.8]]


@BUG.xfail
def test_reported(cell):
    assert_close(torch.nn.functional.normalize(cell.tensor(ROWS)), RIGHT, cell)


def test_workaround(cell):
    assert_close(torch.nn.functional.normalize(cell.tensor(ROWS), eps=1e-4), RIGHT, cell)

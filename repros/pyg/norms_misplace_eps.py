"""`LayerNorm` gives another result for a graph alone than for the same graph with a `batch` vector.

Its formula adds `eps` to the variance. Without `batch` it is added to the standard deviation, which shows once features
are as small as its root, 0.003 by default. `HeteroBatchNorm`, whose `eps` is also said to be added, takes it for a
lower bound.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, needs

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"}), WrongValue(on={"torch-geometric": ">=2.3"}, label="hetero")],
    workaround="Always give LayerNorm a batch vector, and use one BatchNorm for each type.",
    apis=["torch_geometric.nn.LayerNorm"],
    affects=["torch_geometric.nn.LayerNorm", "torch_geometric.nn.HeteroBatchNorm"],
    related=["pyg-team/pytorch_geometric#2917"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


RIGHT = [[-0.5], [0.5]]  # The variance is 1, and the root of 1 + 3 is 2.


def normalised(norm, cell, *groups):
    return cell.place(norm).train()(cell.tensor([[-1], [1]]), *groups)


@BUG.xfail
def test_reported(cell):
    assert_close(normalised(nn.LayerNorm(1, eps=3), cell), RIGHT, cell)


@BUG.xfail("hetero")
@needs("torch_geometric.nn.HeteroBatchNorm")
def test_hetero(cell):
    assert_close(normalised(nn.HeteroBatchNorm(1, 1, eps=3), cell, cell.ids([0, 0])), RIGHT, cell)


def test_workaround(cell):
    assert_close(normalised(nn.LayerNorm(1, eps=3), cell, cell.ids([0, 0])), RIGHT, cell)
    assert_close(normalised(nn.BatchNorm(1, eps=3), cell), RIGHT, cell)

"""What `EquilibriumAggregation` gives for one graph depends on how many others are in the batch.

The energy adds up the graphs' potentials and averages their regularisers, so each graph is regularised less in a larger
batch.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Call it on one graph at a time, or keep the batch size fixed.",
    apis=["torch_geometric.nn.EquilibriumAggregation"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def first_of(copies, cell):
    """The potential is y, and every other weight zero. Two steps of size r = ln 2, with a momentum of 1/2 and the
    regulariser r * y^2, end at -2.5 r + 2 r^3."""
    aggr = cell.place(nn.EquilibriumAggregation(1, 1, [], grad_iter=2))
    for weight in aggr.parameters():
        weight.data.zero_()
    aggr.potential.res_trans[0].weight.data[0, 1] = 1
    return aggr(cell.tensor([[1]] * copies), cell.ids(list(range(copies))))[0]


@BUG.xfail
def test_reported(cell):
    assert_close(first_of(2, cell), [-1.0668186], cell)


def test_workaround(cell):
    assert_close(first_of(1, cell), [-1.0668186], cell)

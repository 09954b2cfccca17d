"""With LSTM, GRU or LCM aggregation, a node's result depends on the largest degree in its batch.

Every set is padded with zeros to the size of the largest, and the mask is thrown away. The network reads on through the
padding, so a node of low degree is mostly forgotten, and a prediction changes with the other graphs of the batch.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Aggregate the sets of each size in a call of their own.",
    apis=["torch_geometric.nn.LSTMAggregation"],
    affects=[
        "torch_geometric.nn.LSTMAggregation",
        "torch_geometric.nn.GRUAggregation",
        "torch_geometric.nn.LCMAggregation",
    ],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def first_set(cell, values, index):
    """With all gates half open and the input as the new memory, one step on a large number gives tanh(1/2) / 2."""
    aggr = cell.place(nn.LSTMAggregation(1, 1))
    for weight in aggr.parameters():
        weight.data.zero_()
    aggr.lstm.weight_ih_l0.data[2] = 1
    return aggr(cell.tensor(values), cell.ids(index))[0]


@BUG.xfail
def test_reported(cell):
    assert_close(first_set(cell, [[20], [1], [1]], [0, 1, 1]), [0.2310586], cell)


def test_workaround(cell):
    assert_close(first_set(cell, [[20], [1]], [0, 1]), [0.2310586], cell)

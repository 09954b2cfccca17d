"""The LSTM, GRU, LCM and sort aggregations fail on a graph without edges.

They pad the sets to the size of the largest, and none of them expects that to be zero.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"Expected sequence length to be larger than 0", on={"torch-geometric": ">=2.1"}),
        Raises("IndexError", r"index -1 is out of bounds for dimension 1 with size 0", on={"torch-geometric": ">=2.1"}),
        Raises("RuntimeError", r"min\(\): Expected reduction dim", on={"torch-geometric": ">=2.1"}, label="sort"),
        Raises(
            "ValueError", r"math domain error|expected a positive input", on={"torch-geometric": ">=2.4"}, label="lcm"
        ),
    ],
    workaround="Add self loops, so that there is always a message.",
    apis=["torch_geometric.nn.LSTMAggregation"],
    affects=[
        "torch_geometric.nn.LSTMAggregation",
        "torch_geometric.nn.GRUAggregation",
        "torch_geometric.nn.LCMAggregation",
        "torch_geometric.nn.SortAggregation",
    ],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def shape_of(aggr, cell, index=()):
    return list(cell.place(aggr)(cell.tensor([[1], [2]])[: len(index)], cell.ids(list(index)), dim_size=2).shape)


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_of(nn.LSTMAggregation(1, 1), cell), [2, 1])


@BUG.xfail("sort")
def test_sort(cell):
    assert_equal(shape_of(nn.SortAggregation(1), cell), [2, 1])


@BUG.xfail("lcm")
@needs("torch_geometric.nn.LCMAggregation")
def test_lcm(cell):
    assert_equal(shape_of(nn.LCMAggregation(1, 1), cell), [2, 1])


def test_workaround(cell):
    assert_equal(shape_of(nn.LSTMAggregation(1, 1), cell, [0, 1]), [2, 1])

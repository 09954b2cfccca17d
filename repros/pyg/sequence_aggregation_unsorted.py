"""An LSTM or GRU aggregation refuses edges that are not sorted by destination.

It reads each node's neighbours as one run of the edge list.
"""

from torch_geometric.nn import SAGEConv
from torch_geometric.utils import sort_edge_index

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7642",
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"Can not perform aggregation .*since the 'index' tensor is not sorted",
            on={"torch-geometric": ">=2.1"},
        )
    ],
    workaround="Sort them: `sort_edge_index(edge_index, sort_by_row=False)`, or `data.sort(sort_by_row=False)`.",
    apis=["torch_geometric.nn.aggr.LSTMAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

EDGES = [[0, 1], [1, 0]]


def shape_after(edge_index, cell):
    return SAGEConv(1, 4, aggr="lstm")(cell.tensor([[1], [3]]), edge_index).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_after(cell.ids(EDGES), cell), [2, 4])


def test_workaround(cell):
    assert_equal(shape_after(sort_edge_index(cell.ids(EDGES), sort_by_row=False), cell), [2, 4])

"""`GCNConv((-1, -1), ...)` fails in its constructor.

A pair of input sizes is for layers that join two node types, and this one takes a single size.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7467",
    mistake=True,
    symptoms=[
        Raises(
            "TypeError",
            r"'[<>]=?' not supported between instances of 'tuple' and 'int'",
            through=["in_channels"],
            on={"torch-geometric": ">=2.0"},
        )
    ],
    workaround="Pass `-1` alone. Between two node types, use `SAGEConv` or `GraphConv`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def shape_after(conv, cell):
    return conv(cell.tensor([[1], [3]]), cell.ids([[0], [1]])).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_after(GCNConv((-1, -1), 4), cell), [2, 4])


def test_workaround(cell):
    assert_equal(shape_after(GCNConv(-1, 4), cell), [2, 4])

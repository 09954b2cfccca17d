"""Code that calls a `GATConv`'s `lin_src` finds it to be `None`.

Since PyG 2.5 the layer has a single `lin`, unless it is given a pair of input sizes. Subclasses and copies of its
`forward` meet this.
"""

from torch_geometric.nn import GATConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9519",
    mistake=True,
    symptoms=[
        Raises(
            ["TypeError", "AttributeError"],
            r"'NoneType' object (is not callable|has no attribute 'weight')",
            through=["lin_src", "lin_dst"],
            in_own_code=True,
            on={"torch-geometric": ">=2.5"},
        )
    ],
    workaround="Use `lin` where it is not `None`, or pass `in_channels` as a pair.",
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1 2.4.0"},
)


def projected(in_channels, cell):
    return on_pyg.with_unit_weights(GATConv(in_channels, 1), cell).lin_src(cell.tensor([[3]]))


@BUG.xfail
def test_reported(cell):
    assert_close(projected(1, cell), [[3]], cell)


def test_workaround(cell):
    assert_close(projected((1, 1), cell), [[3]], cell)

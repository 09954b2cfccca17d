"""A layer that adds self-loops is refused for edges between two node types.

Node 0 of one type is not node 0 of the other, so such a loop would join strangers. `GATConv` adds them by default.
"""

from torch_geometric.nn import GATConv, HeteroConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8121",
    related=["pyg-team/pytorch_geometric#4646"],
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"attribute set to 'True' on module .* for use with edge type",
            on={"torch-geometric": ">=2.1"},
        )
    ],
    workaround="Pass `add_self_loops=False`. To keep a node's own features, add a `Linear` of them to the layer's "
    "output.",
    requires={"torch-geometric": ">=2.1"},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

KEY = ("user", "rates", "film")


def attended(cell, **options):
    conv = on_pyg.with_unit_weights(HeteroConv({KEY: GATConv((1, 1), 1, **options)}), cell)
    return conv({"user": cell.tensor([[1], [3]]), "film": cell.tensor([[9]])}, {KEY: cell.ids([[0, 1], [0, 0]])})


@BUG.xfail
def test_reported(cell):
    assert_close(attended(cell), {"film": [[2]]}, cell)


def test_workaround(cell):
    assert_close(attended(cell, add_self_loops=False), {"film": [[2]]}, cell)

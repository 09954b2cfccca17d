"""`GCNConv` fails on edges between two node types.

It is given a pair of feature matrices there, and its normalization is defined for one set of nodes only.
"""

from torch_geometric.nn import GCNConv, HeteroConv, SAGEConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3487",
    related=["pyg-team/pytorch_geometric#8034"],
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"received a tuple of node features as input while this layer does not support bipartite",
            on={"torch-geometric": ""},
        ),
        Raises(
            "AttributeError",
            r"'tuple' object has no attribute '(size|dim)'",
            through=["node_dim"],
            guess=True,
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Use a layer that takes a pair, such as `SAGEConv`, `GraphConv` or `GATConv(add_self_loops=False)`.",
    causes={
        "The edge type joins two node types": (
            "the layer gets one `x`, and not a pair from `HeteroConv` or `to_hetero`"
        ),
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

KEY = ("user", "rates", "film")


def convolved(layer, cell):
    conv = on_pyg.with_unit_weights(HeteroConv({KEY: layer}), cell)
    return conv({"user": cell.tensor([[3]]), "film": cell.tensor([[0]])}, {KEY: cell.ids([[0], [0]])})


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(GCNConv(1, 1, add_self_loops=False), cell), {"film": [[3]]}, cell)


def test_workaround(cell):
    assert_close(convolved(SAGEConv(1, 1), cell), {"film": [[3]]}, cell)

"""A tensor with one dimension is given to a layer as node features.

PyG looks for the nodes in the last dimension but one, which a flat tensor lacks.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#2376",
    mistake=True,
    symptoms=[
        Raises(
            "IndexError",
            r"Dimension out of range \(expected to be in range of \[-1, 0\], but got -2\)",
            through=["node_dim", "_set_size"],
            on={"torch-geometric": ""},
        )
    ],
    workaround="Give it a column: `x.view(-1, 1)`. In a layer of your own, `node_dim=0` does too.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def convolved(x, cell):
    return on_pyg.with_unit_weights(GCNConv(1, 1), cell)(x, cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(cell.tensor([1, 3]), cell), [[2], [2]], cell)


def test_workaround(cell):
    assert_close(convolved(cell.tensor([1, 3]).view(-1, 1), cell), [[2], [2]], cell)

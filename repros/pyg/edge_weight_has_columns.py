"""`edge_weight` is not one number for each edge.

`GCNConv`, `GraphConv` and their like take a flat vector of weights as their third argument, and not a matrix of edge
features.
"""

from torch_geometric.nn import GCNConv, GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3338",
    related=["pyg-team/pytorch_geometric#2022", "pyg-team/pytorch_geometric#4875", "pyg-team/pytorch_geometric#2568"],
    mistake=True,
    symptoms=[
        Raises(
            ["RuntimeError", "IndexError"],
            r"Tensors must have same number of dimensions|The size of tensor a \(\d+\) must match"
            r"|The expanded size of the tensor|The shape of the mask|shape mismatch"
            r"|expand\(.*number of sizes provided",
            through=["gcn_norm", "add_remaining_self_loops"],
            on={"torch-geometric": ""},
        ),
        Raises(
            "RuntimeError",
            r"The size of tensor a \(\d+\) must match the size of tensor b \(\d+\) at non-singleton dimension 0",
            through=["edge_weight"],
            guess=True,
            on={"torch-geometric": ""},
        ),
        Raises(
            "AssertionError",
            r"^assert edge_weight\.(size\(0\)|numel\(\)) == edge_index\.size\(1\)",
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Pass a tensor of shape `[num_edges]`. For several features on an edge, use a layer that has "
    "`edge_dim`, such as `GATConv` or `GINEConv`.",
    causes={
        "The weights have columns": "`edge_weight.dim() == 1`",
        "Edges were added or dropped, and their weights were not": "`len(edge_weight) == edge_index.size(1)`",
        "The third argument is something else, such as `batch`": "the call reads `conv(x, edge_index, edge_weight)`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def convolved(layer, edge_weight, cell):
    conv = on_pyg.with_unit_weights(layer(1, 1), cell)
    return conv(cell.tensor([[1], [3]]), cell.ids([[0, 1], [1, 0]]), cell.tensor(edge_weight))


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(GCNConv, [[1, 0], [1, 0]], cell), [[2], [2]], cell)


@BUG.xfail
def test_without_normalization(cell):
    assert_close(convolved(GraphConv, [[1, 0], [1, 0]], cell), [[4], [4]], cell)


def test_workaround(cell):
    assert_close(convolved(GCNConv, [1, 1], cell), [[2], [2]], cell)

"""`edge_index` does not have the shape `[2, number of edges]`.

A list of pairs gives one row for each edge. PyG wants one row of sources and one of destinations.
"""

from torch_geometric.nn import GCNConv, SAGEConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#734",
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"Expected 'edge_index' to (have size '2' in the first dimension|be two-dimensional)"
            r"|'edge_index' needs to be of shape \[2, num_edges\]",
            on={"torch-geometric": ""},
        ),
        Raises("AssertionError", r"^assert edge_index\.(size\(0\)|dim\(\)) == 2", on={"torch-geometric": ""}),
        Raises(
            "RuntimeError",
            r"Sizes of tensors must match except in dimension 1\. (Expected size \d+ but got size 2 |Got \d+ and "
            r"2 )",
            through=["add_remaining_self_loops", "add_self_loops"],
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Transpose it: `edge_index.t().contiguous()`. Do not use `view` or `reshape`, which pair the wrong "
    "nodes.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

PAIRS = [(0, 1), (1, 2), (2, 0)]


def convolved(layer, edge_index, cell):
    return on_pyg.with_unit_weights(layer(1, 1), cell)(cell.tensor([[1], [3], [5]]), edge_index)


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(SAGEConv, cell.ids(PAIRS), cell), [[6], [4], [8]], cell)


@BUG.xfail
def test_with_self_loops(cell):
    assert_close(convolved(GCNConv, cell.ids(PAIRS), cell), [[3], [2], [4]], cell)


def test_workaround(cell):
    assert_close(convolved(SAGEConv, cell.ids(PAIRS).t().contiguous(), cell), [[6], [4], [8]], cell)

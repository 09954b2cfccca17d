"""`sort_edge_index` and `coalesce` fail on an `EdgeIndex`, for which they have code of their own.

Each adds a row, which is an `Index`, to a plain tensor in place, and `Index` takes the left side for an `Index` too.
The source is an unmerged change that works around it in both functions.
"""

import torch_geometric
from torch_geometric.utils import coalesce, sort_edge_index

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10140",
    symptoms=[
        Raises("AttributeError", r"'Tensor' object has no attribute 'dim_size'", on={"torch-geometric": ">=2.6"})
    ],
    workaround="Call the `EdgeIndex`'s own `sort_by`, or pass `as_tensor()`.",
    apis=["torch_geometric.EdgeIndex"],
    affects=["torch_geometric.EdgeIndex", "torch_geometric.Index"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.5.3"},
)


def index(cell):
    return torch_geometric.EdgeIndex(cell.ids([[1, 0], [0, 1]]))


@BUG.xfail
def test_reported(cell):
    assert_equal(sort_edge_index(index(cell)), [[0, 1], [1, 0]])


@BUG.xfail
def test_coalesce(cell):
    assert_equal(coalesce(index(cell)), [[0, 1], [1, 0]])


def test_workaround(cell):
    assert_equal(sort_edge_index(index(cell).as_tensor()), [[0, 1], [1, 0]])

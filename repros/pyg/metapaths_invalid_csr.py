"""`AddMetaPaths` hands torch invalid sparse matrices, unless each node's out-edges are sorted and distinct.

It sorts each relation by source alone, and multiplies them as CSR matrices, whose columns have to be sorted and
distinct within each row. torch checks that only on request. It is the product that `two_hop_invalid_csr` describes.
"""

import torch
from torch_geometric.transforms import AddMetaPaths

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError", r"sorted and distinct|crow_indices\[..., :-1\] <= ncols", on={"torch-geometric": ">=2.5"}
        )
    ],
    workaround="Call `data = data.coalesce()` first.",
    apis=["torch_geometric.transforms.AddMetaPaths", "torch.sparse.check_sparse_tensor_invariants"],
    requires={"torch-geometric": ">=2.5"},  # Older releases multiply with torch-sparse.
    only={"fp32": "It takes no values.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
)

THERE, BACK = ("a", "s", "b"), ("b", "u", "a")
REPORTED = HeteroGraph({"a": 2, "b": 3}, {THERE: [(0, 2), (0, 0), (0, 0)], BACK: [(0, 1), (2, 0)]})


def round_trips(cell, prepare=lambda data: data):
    with torch.sparse.check_sparse_tensor_invariants():
        data = AddMetaPaths([[THERE, BACK]])(prepare(on_pyg.structure(REPORTED).to(cell.device)))
    return sorted(data["metapath_0"].edge_index.t().tolist())


@BUG.xfail
def test_reported(cell):
    assert_equal(round_trips(cell), [[0, 0], [0, 1]])


def test_workaround(cell):
    assert_equal(round_trips(cell, lambda data: data.coalesce()), [[0, 0], [0, 1]])

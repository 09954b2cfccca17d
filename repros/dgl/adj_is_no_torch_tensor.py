"""`torch.sparse.mm(g.adj(), x)` fails, as does most else that takes the result of `g.adj()` for a tensor.

Since DGL 1.1 it is a `dgl.sparse.SparseMatrix`, and so is that of `adjacency_matrix`.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_close, assert_equal, meets

BUG = Bug(
    source="dmlc/dgl#5553",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"must be Tensor, not SparseMatrix",
            through=["adj", "adjacency_matrix", "mm", "spmm"],
            on={"dgl": ">=1.1"},
        ),
        Raises(
            "AttributeError",
            r"'SparseMatrix' object has no attribute '(_indices|_values|values|size|is_sparse)'",
            through=["_indices", "_values", "values", "size", "is_sparse"],
            on={"dgl": ">=1.1"},
            label="attribute",
        ),
    ],
    workaround="Call `g.adj_external()`. On any release, `torch.sparse_coo_tensor` builds it from the edges.",
    apis=["dgl.DGLGraph.adj"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"],
            data="the result is used as a torch tensor",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Fixed dtype: the matrix is always of float32.",
        "full": "No graph: the type of the result is the same for any.",
    },
    confirmed={"dgl": "1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.9.0 0.9.1 1.0.4"},
)


X, SUMS_OVER_OUT_EDGES = [[1], [2]], [[2], [0]]


@BUG.xfail
@meets("adj_sparse_library_missing")
def test_reported(cell):
    g = dgl.graph((cell.ids([0]), cell.ids([1])))
    assert_close(torch.sparse.mm(g.adj().to(cell.device), cell.tensor(X)), SUMS_OVER_OUT_EDGES, cell)


@BUG.xfail("attribute")
@meets("adj_sparse_library_missing")
def test_indices(cell):
    g = dgl.graph((cell.ids([0]), cell.ids([1])))
    assert_equal(g.adj()._indices(), [[0], [1]])


def test_workaround(cell):
    g = dgl.graph((cell.ids([0]), cell.ids([1])))
    matrix = torch.sparse_coo_tensor(torch.stack(g.edges()), cell.tensor([1]), (2, 2))
    assert_close(torch.sparse.mm(matrix, cell.tensor(X)), SUMS_OVER_OUT_EDGES, cell)

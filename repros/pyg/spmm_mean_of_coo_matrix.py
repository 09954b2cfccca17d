"""On torch 1, `SAGEConv` and any other mean over a sparse COO matrix fail on an index with two dimensions.

`spmm` counts each row's entries by scattering over both rows of the matrix's indices.
"""

import torch
from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "ValueError",
            r"`index` argument must be one-dimensional",
            through=["spmm"],
            on={"torch-geometric": "==2.3.0", "torch": ">=1.12,<2.0"},
        )
    ],
    workaround="Take the sum, and divide it by the degrees.",
    apis=["torch_geometric.utils.spmm"],
    affects=[
        "torch_geometric.utils.spmm",
        "torch_geometric.nn.GraphConv",
        "torch_geometric.nn.SAGEConv",
        "torch_geometric.nn.SimpleConv",
    ],
    fix="PyG 2.3.1",
    requires={"torch-geometric": ">=2.3"},  # The first to take a mean over one of torch's matrices.
    confirmed={"torch-geometric": "2.3.0", "torch": "1.12.1"},
    clean={"torch-geometric": "2.3.1 2.4.0", "torch": "2.3.1"},
    only={"fp32": "It fails in any precision.", "full": "It takes plain tensors."},
)


def operands(cell):
    matrix = torch.sparse_coo_tensor(cell.ids([[0, 0], [0, 1]]), cell.tensor([1, 1]), (1, 2))
    return matrix.coalesce(), cell.tensor([[2], [4]])


@BUG.xfail
def test_reported(cell):
    assert_close(utils.spmm(*operands(cell), "mean"), [[3]], cell)


def test_workaround(cell):
    matrix, x = operands(cell)
    assert_close(utils.spmm(matrix, x, "sum") / utils.degree(matrix.indices()[0])[:, None], [[3]], cell)

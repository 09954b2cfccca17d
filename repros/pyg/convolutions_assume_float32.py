"""`ClusterGCNConv` and `PANConv` fail in half precision, and `MFConv` fails under autocast.

Each makes a tensor of its own, in float32 or in its input's dtype, which then meets one in another dtype.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, needs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"same dtype|expected scalar type|does not match mat2 dtype|to have scalar type",
            through=["cluster_gcn_conv"],
            on={"torch-geometric": ">=2.0"},
            cells=["fp16", "bf16"],
        ),
        Raises(
            "RuntimeError",
            r"same dtype|expected scalar type|does not match mat2 dtype|to have scalar type",
            through=["pan_conv"],
            on={"torch-geometric": ">=2.3"},
            cells=["fp16", "bf16"],
            label="PANConv",
        ),
        Raises(
            "RuntimeError",
            r"same dtype|expected scalar type|does not match mat2 dtype|to have scalar type",
            through=["mf_conv"],
            on={"torch-geometric": ">=2.0"},
            cells=["amp"],
            label="MFConv",
        ),
        Raises(
            "RuntimeError",
            r"to have scalar type Float; but got torch.Double",
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.0"},
            cells=["cpu"],
            label="float64",
        ),
    ],
    workaround="Run these layers in float32, with autocast off.",
    apis=["torch_geometric.nn.ClusterGCNConv", "torch_geometric.nn.MFConv"],
    affects=["torch_geometric.nn.ClusterGCNConv", "torch_geometric.nn.MFConv", "torch_geometric.nn.PANConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"full": "It does not depend on sampling."},
)


def convolve(conv, cell):
    return on_pyg.with_unit_weights(conv, cell)(cell.tensor([[2], [4]]), cell.ids([[0], [1]]))


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(nn.ClusterGCNConv(1, 1), cell), [[4], [7]], cell)


@BUG.xfail("MFConv")
def test_mf_conv(cell):
    assert_close(convolve(nn.MFConv(1, 1), cell), [[2], [6]], cell)


@BUG.xfail("PANConv")
@needs("torch_sparse.SparseTensor")
def test_pan_conv(cell):
    """Its path weights are zeros here."""
    assert_close(convolve(nn.PANConv(1, 1, 1), cell)[0], [[0], [0]], cell)


@BUG.xfail("float64")
@needs("torch_sparse.SparseTensor")
@only(fp32="It is in float64.")
def test_sparse_tensor_in_float64(cell):
    from torch_sparse import SparseTensor

    conv = on_pyg.with_unit_weights(nn.ClusterGCNConv(1, 1), cell).double()
    matrix = SparseTensor(row=cell.ids([1]), col=cell.ids([0]), sparse_sizes=(2, 2))
    assert_close(conv(cell.tensor([[2], [4]]).double(), matrix), [[4], [7]], cell)


def test_workaround(cell):
    conv = on_pyg.with_unit_weights(nn.ClusterGCNConv(1, 1), cell).float()
    with cell.autocast(enabled=False):
        assert_close(conv(cell.tensor([[2], [4]]).float(), cell.ids([[0], [1]])), [[4], [7]], cell)

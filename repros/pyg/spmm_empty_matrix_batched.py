"""`ARMAConv` fails on a `SparseTensor` without edges, as `spmm` gives a batch of signals a result of the wrong shape.

Its shortcut for an empty matrix takes the second axis of the features for their width, though they may have three.
"""

import torch
import torch_geometric
from torch_geometric.nn import ARMAConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close, assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"size of tensor a \(\d+\) must match",
            through=["arma_conv"],
            on={"torch-geometric": ">=2.4"},
        ),
        WrongValue(on={"torch-geometric": ">=2.4"}, label="shape"),
    ],
    workaround="Pass `edge_index` for a graph without edges.",
    apis=["torch_geometric.nn.ARMAConv", "torch_geometric.utils.spmm"],
    confirmed={"torch-geometric": "2.4.0 2.6.1 2.7.0"},
    requires={"torch-sparse": ""},
    clean={"torch-geometric": "2.3.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def empty(cell):
    return SparseTensor(row=cell.ids([]), col=cell.ids([]), sparse_sizes=(3, 3))


def convolve(adjacency, cell):
    conv = cell.place(ARMAConv(1, 2, bias=False))
    torch.nn.init.ones_(conv.root_weight)
    return conv(cell.tensor([[1], [2], [3]]), adjacency)


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(empty(cell), cell), [[1, 1], [2, 2], [3, 3]], cell)


@BUG.xfail("shape")
def test_shape(cell):
    assert_equal(list(torch_geometric.utils.spmm(empty(cell), cell.tensor([[[1], [2], [3]]])).shape), [1, 3, 1])


def test_workaround(cell):
    assert_close(convolve(cell.ids([[], []]), cell), [[1, 1], [2, 2], [3, 3]], cell)

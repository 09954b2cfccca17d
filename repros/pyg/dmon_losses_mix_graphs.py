"""The losses of `DMoNPooling` on a batch are not the mean of its graphs' losses.

The cluster loss divides every graph's term by every graph's size, through a broadcast of [B] against [B, 1]. Before 2.5
both it and the spectral loss were wrong in other ways, which also depended on the batch.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#10148",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0.4"}),
        WrongValue(on={"torch-geometric": ">=2.0.4,<2.5"}, label="spectral"),
    ],
    workaround="Work the losses out from the assignment that it returns.",
    apis=["torch_geometric.nn.DMoNPooling"],
    related=["pyg-team/pytorch_geometric#8284"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def pooled(cell):
    """Graphs of one node and of two, spread evenly over two clusters. Both losses are then 0."""
    pool = cell.place(nn.DMoNPooling(1, 2))
    for weight in pool.parameters():
        weight.data.zero_()
    adjacency = cell.tensor([[[1, 0], [0, 0]], [[0, 1], [1, 0]]])
    return pool(cell.tensor([[[1], [0]], [[1], [1]]]), adjacency, cell.ids([[1, 0], [1, 1]]).bool())


@BUG.xfail
def test_reported(cell):
    assert_close(pooled(cell)[5].view(1), [0], cell, "the cluster loss")


@BUG.xfail("spectral")
def test_spectral(cell):
    assert_close(pooled(cell)[3].view(1), [0], cell, "the spectral loss")


def test_workaround(cell):
    sizes = pooled(cell)[0].sum(1)
    assert_close(2**0.5 * sizes.norm(dim=1) / sizes.sum(1) - 1, [0, 0], cell, "the cluster losses")

"""With pyg-lib, an attention layer kills the process on a `SparseTensor` without edges.

`softmax` hands sorted edges to pyg-lib's CPU kernel, which divides by their number.
"""

from torch_geometric.nn import TransformerConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Crashes
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Crashes(on={"torch-geometric": ">=2.5", "pyg-lib": ">=0.4"}, cells=["cpu"])],
    workaround="Pass `edge_index` for a graph without edges.",
    apis=["torch_geometric.nn.TransformerConv"],
    affects=[
        "torch_geometric.nn.TransformerConv",
        "torch_geometric.nn.AGNNConv",
        "torch_geometric.nn.AttentionalAggregation",
        "torch_geometric.nn.GATConv",
        "torch_geometric.nn.GATv2Conv",
        "torch_geometric.nn.MultiAggregation",
        "torch_geometric.nn.PointTransformerConv",
        "torch_geometric.nn.SoftmaxAggregation",
        "torch_geometric.utils.softmax",
    ],
    confirmed={"torch-geometric": "2.7.0", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.4.0"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def convolve(adjacency, cell):
    return on_pyg.with_unit_weights(TransformerConv(1, 1), cell)(cell.tensor([[1], [2]]), adjacency)


@BUG.xfail
def test_reported(cell):
    empty = SparseTensor(row=cell.ids([]), col=cell.ids([]), sparse_sizes=(2, 2))
    assert_close(convolve(empty, cell), [[1], [2]], cell)


def test_workaround(cell):
    assert_close(convolve(cell.ids([[], []]), cell), [[1], [2]], cell)

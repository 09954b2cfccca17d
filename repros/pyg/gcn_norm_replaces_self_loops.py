"""`GCNConv` and its relatives lose the weight of a `SparseTensor`'s self loops, and all but one of parallel loops.

Adding the missing loops rewrites those that are there: a `SparseTensor`'s diagonal is filled with ones, and an
`edge_index` keeps one loop for each node, with the weight of whichever comes last.
The documentation says A + I. The tests ask for less: that a loop keeps its weight, as one in an `edge_index` does.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, needs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#2288"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0", "torch-sparse": ""}),
        WrongValue(on={"torch-geometric": ">=2.0"}, label="parallel"),
    ],
    workaround="Add the missing loops yourself, and pass `add_self_loops=False`.",
    apis=["torch_geometric.nn.GCNConv"],
    affects=[
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.APPNP",
        "torch_geometric.nn.AntiSymmetricConv",
        "torch_geometric.nn.DNAConv",
        "torch_geometric.nn.EGConv",
        "torch_geometric.nn.FAConv",
        "torch_geometric.nn.GCN",
        "torch_geometric.nn.GCN2Conv",
        "torch_geometric.nn.MixHopConv",
        "torch_geometric.nn.PDNConv",
        "torch_geometric.nn.SGConv",
        "torch_geometric.nn.SSGConv",
    ],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


# Node 1 has a degree of 4, so it gets 4 / sqrt(4) from node 0, and 3/4 of its own 8.
WEIGHTED = Graph(2, [(0, 0), (0, 1), (1, 1)], x=[[4, 4], [8, 8]], w=[1, 1, 3])
PARALLEL = Graph(2, [(0, 0), (0, 1), (1, 1), (1, 1)], x=[[4, 4], [8, 8]], w=[1, 1, 2, 1])
RIGHT = [[4, 4], [8, 8]]


def convolve(graph, cell, as_matrix=False, **options):
    conv, data = on_pyg.with_unit_weights(GCNConv(2, 2, **options), cell), on_pyg.whole(graph, cell)
    if as_matrix:
        return conv(data.x, torch_sparse_matrix(data))
    return conv(data.x, data.edge_index, data.w.view(-1))


def torch_sparse_matrix(data):
    from torch_sparse import SparseTensor

    return SparseTensor.from_edge_index(data.edge_index.flip(0), data.w.view(-1), (len(data.x),) * 2)


@BUG.xfail
@needs("torch_sparse.SparseTensor")
def test_reported(cell):
    assert_close(convolve(WEIGHTED, cell, as_matrix=True), RIGHT, cell)


@BUG.xfail("parallel")
def test_parallel_loops(cell):
    assert_close(convolve(PARALLEL, cell), RIGHT, cell)


def test_workaround(cell):
    assert_close(convolve(PARALLEL, cell, add_self_loops=False), RIGHT, cell)

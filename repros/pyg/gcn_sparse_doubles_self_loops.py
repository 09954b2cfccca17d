"""`GCNConv` counts a self loop twice if the graph is one of torch's sparse matrices, and once if it is an `edge_index`.

For `edge_index` and `SparseTensor` it adds the loops that are missing. For a torch matrix it adds one to every node.
"""

import torch
from torch_geometric.nn import GCNConv
from torch_geometric.utils import remove_self_loops

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Remove the self loops before you build the matrix.",
    apis=["torch_geometric.nn.GCNConv"],
    affects=[
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.APPNP",
        "torch_geometric.nn.AntiSymmetricConv",
        "torch_geometric.nn.ClusterGCNConv",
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
    requires={"torch-geometric": ">=2.3"},  # An older GCNConv takes no torch matrix.
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def matrix(data, edge_index=None):
    edges = (data.edge_index if edge_index is None else edge_index).flip(0)
    return torch.sparse_coo_tensor(edges, data.x.new_ones(edges.size(1)), (len(data.x),) * 2).coalesce()


def convolve(graph, cell, adjacency=lambda data: data.edge_index):
    conv = on_pyg.with_unit_weights(GCNConv(2, 2), cell)
    return on_pyg.per_node(lambda data: conv(data.x, adjacency(data)), graph, cell)


@BUG.xfail
def test_reported(cell):
    graph = Graph(2, [(0, 0), (0, 1), (1, 0), (1, 1)], x=[[2, 2], [0, 0]])
    assert_close(convolve(graph, cell, matrix), convolve(graph, cell), cell)


@BUG.xfail(when=lambda graph: any(u == v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(convolve(graph, cell, matrix), convolve(graph, cell), cell, scale=4)


@given_graphs()
def test_workaround(cell, graph):
    out = convolve(graph, cell, lambda data: matrix(data, remove_self_loops(data.edge_index)[0]))
    assert_close(out, convolve(graph, cell), cell, scale=4)

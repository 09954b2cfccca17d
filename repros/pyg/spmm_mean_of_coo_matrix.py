"""On torch 1, `SAGEConv` and any other mean over a sparse COO matrix fail on an index with two dimensions.

`spmm` counts each row's entries by scattering over both rows of the matrix's indices.
"""

from statistics import mean

import torch
from torch_geometric import utils

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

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
    severity="low",
    triggers=[
        Trigger("torch_geometric.utils.spmm", "reduce == 'mean'", data="the matrix is one of torch's in COO format"),
        Trigger(
            ["torch_geometric.nn.SAGEConv", "torch_geometric.nn.GraphConv", "torch_geometric.nn.SimpleConv"],
            "aggr == 'mean'",
            data="the graph is a sparse COO matrix",
            beside=["torch.sparse_coo_tensor", "torch.Tensor.to_sparse", "torch_geometric.utils.to_torch_coo_tensor"],
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[2], [4]])


def has_distinct_edges(graph):
    return 0 < len(graph.edges) == len(set(graph.edges))


def operands(graph, cell):
    data, graph = on_pyg.loaded(graph, cell)
    matrix = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), (graph.num_nodes,) * 2)
    return matrix.coalesce(), data.x, graph.reduced(mean)


@BUG.xfail
def test_reported(cell):
    matrix, x, right = operands(REPORTED, cell)
    assert_close(utils.spmm(matrix, x, "mean"), right, cell)


@BUG.xfail
@given_graphs(where=has_distinct_edges)
def test_any_graph(cell, graph):
    matrix, x, right = operands(graph, cell)
    assert_close(utils.spmm(matrix, x, "mean"), right, cell)


@given_graphs(REPORTED, where=has_distinct_edges)
def test_workaround(cell, graph):
    matrix, x, right = operands(graph, cell)
    degrees = utils.degree(matrix.indices()[0], len(x)).clamp(min=1)
    assert_close(utils.spmm(matrix, x, "sum") / degrees[:, None], right, cell)

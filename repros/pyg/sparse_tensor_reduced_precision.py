"""On a CPU, a layer given a `SparseTensor` fails on features in reduced precision.

PyG converts the adjacency to one of torch's CSR matrices, whose values stay float32 whatever the features are.
"""

import torch_geometric
from torch_geometric.nn import GCNConv, SAGEConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7754",
    symptoms=[
        Raises(
            "RuntimeError",
            r"'other' to have scalar type Float.*for sparse_mm_reduce",
            through=["spmm"],
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.0"},
            cells=["cpu-bf16", "cpu-fp16"],
        ),
        Raises(
            "RuntimeError",
            r"'other' to have scalar type Float.*for sparse_mm_reduce",
            through=["spmm"],
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.0"},
            cells=["cpu-amp"],
            label="autocast",
        ),
    ],
    workaround="Pass edge_index in place of the SparseTensor.",
    apis=["torch_geometric.nn.SAGEConv"],
    requires={"torch-sparse": ""},
    fix="pyg-team/pytorch_geometric#7754, in 2.4.0",
    confirmed={"torch-geometric": "2.3.0 2.3.1", "torch": "2.1.2 2.3.1 2.7.1"},
    clean={"torch-geometric": "2.1.0.post1 2.2.0 2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.nn.SAGEConv", "torch_geometric.nn.GraphConv", "torch_geometric.nn.GINConv"],
            data="it is given a `SparseTensor`",
            beside=[
                "torch_sparse.SparseTensor",
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
        ),
        Trigger(
            "torch_geometric.nn.GCNConv",
            data="it is given a `SparseTensor`",
            beside=[
                "torch_sparse.SparseTensor",
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
            label="autocast",
        ),
    ],
)


def sparse_tensor(data):
    return torch_geometric.typing.SparseTensor.from_edge_index(data.edge_index.flip(0), None, (len(data.x),) * 2)


def neighbour_sums(graph, cell, adjacency):
    conv = on_pyg.with_unit_weights(SAGEConv(2, 2, aggr="add", root_weight=False), cell)
    return on_pyg.per_node(lambda data: conv(data.x, adjacency(data)), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell, sparse_tensor), [[0, 0], [1, 2]], cell)


@BUG.xfail("autocast")
def test_layer_that_projects_first(cell):
    """Autocast reduces the features before they meet the matrix."""
    conv = on_pyg.with_unit_weights(GCNConv(1, 1), cell)
    graph = Graph(2, [], x=[[2], [4]])
    assert_close(on_pyg.per_node(lambda data: conv(data.x, sparse_tensor(data)), graph, cell), [[2], [4]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell, sparse_tensor), graph.reduced(sum), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, lambda data: data.edge_index), graph.reduced(sum), cell)

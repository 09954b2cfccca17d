"""`GraphConv` fails in half precision on a sorted `EdgeIndex` without weights.

`EdgeIndex.matmul` fills its matrix with ones in torch's default dtype, whatever the dtype of the features.
"""

import torch_geometric
from torch_geometric.nn import GraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"'other' to have scalar type Float.*for sparse_mm_reduce",
            through=["edge_index"],
            on={"torch-geometric": ">=2.6", "torch": ">=2.0"},
            cells=["cpu-fp16", "cpu-bf16"],
        )
    ],
    workaround="Pass a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex"],
    affects=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex", "torch_geometric.EdgeIndex.matmul"],
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    only={"cpu": "One device: only on a CPU does the product go to `torch.sparse.mm`."},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex.matmul"],
            data="a sorted `EdgeIndex` has no weights",
            beside=["torch_geometric.EdgeIndex"],
        )
    ],
    clean={"torch-geometric": "2.5.3"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]])


def neighbour_sums(graph, cell, plain=False):
    conv = on_pyg.with_unit_weights(GraphConv(2, 2), cell)

    def layer(data):
        by_column = data.edge_index[:, data.edge_index[1].argsort()]
        edges = torch_geometric.EdgeIndex(by_column, sparse_size=(len(data.x),) * 2, sort_order="col")
        return conv(data.x, edges.as_tensor() if plain else edges) - data.x

    return on_pyg.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(REPORTED, cell), [[0, 0], [1, 2]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell), graph.reduced(sum), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, plain=True), graph.reduced(sum), cell)

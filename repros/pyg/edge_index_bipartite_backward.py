"""Backward through `GraphConv` fails on a sorted `EdgeIndex` between two sides of different sizes.

The backward of `EdgeIndex.matmul(transpose=True)` builds its matrix with the two sizes swapped. On torch 1 it
takes another path, as it does on CUDA if torch-sparse is installed.
"""

import torch_geometric
from torch_geometric.nn import GraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"shapes cannot be multiplied",
            through=["edge_index"],
            on={"torch-geometric": ">=2.6", "torch": ">=2.0"},
            cells=["cpu"],
        ),
        Raises(
            "RuntimeError",
            r"shapes cannot be multiplied",
            through=["edge_index"],
            on={"torch-geometric": ">=2.6", "torch": ">=2.0"},
            cells=["cuda"],
            without=["torch-sparse"],
        ),
    ],
    workaround="Pass a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex"],
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.5.3", "torch": "1.12.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex.matmul"],
            data="a sorted `EdgeIndex` joins two sides of different sizes",
            beside=["torch_geometric.EdgeIndex"],
        )
    ],
)

REPORTED = Graph(3, [(0, 0), (2, 0), (2, 1)], x=[[1], [2], [3]])


def check(graph, cell, plain=False):
    """The destinations end at the last node that has an edge, as a loader's end at its last seed."""
    conv, x = on_pyg.with_unit_weights(GraphConv(1, 1), cell), cell.tensor(graph.x)[:, :1].clone().requires_grad_()
    for data in on_pyg.batches(graph, cell, x) if cell.sampled else [on_pyg.whole(graph, cell, x)]:
        count = 1 + max(data.edge_index[1].tolist(), default=0)
        by_column = data.edge_index[:, data.edge_index[1].argsort()]
        edges = torch_geometric.EdgeIndex(by_column, sparse_size=(len(data.x), count), sort_order="col")
        conv((data.x, x.new_zeros(count, 1)), edges.as_tensor() if plain else edges).sum().backward()
    assert_close(x.grad[:, 0], graph.out_degrees, cell, "the gradient")


@BUG.xfail
@meets("edge_index_matmul_assumes_float32")
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail
@meets("edge_index_matmul_assumes_float32")
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, plain=True)

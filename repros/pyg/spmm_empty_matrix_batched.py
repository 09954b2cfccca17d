"""`ARMAConv` fails on a `SparseTensor` without edges, as `spmm` gives a batch of signals a result of the wrong shape.

Its shortcut for an empty matrix takes the second axis of the features for their width, though they may have three.
"""

import torch
import torch_geometric
from torch_geometric.nn import ARMAConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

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
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.ARMAConv",
            data="it is given a `SparseTensor` without edges",
            beside=[
                "torch_sparse.SparseTensor",
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
        ),
        Trigger(
            "torch_geometric.utils.spmm",
            data="a `SparseTensor` without entries multiplies features that have three axes",
            label="shape",
        ),
    ],
)

EDGELESS = Graph(3, [], x=[[1], [2], [3]])


def matrix(data):
    return SparseTensor(row=data.edge_index[1], col=data.edge_index[0], sparse_sizes=(len(data.x),) * 2)


def check(adjacency, graph, cell):
    """No message arrives, so the output is the root's term after a ReLU."""
    data, graph = on_pyg.loaded(graph, cell)
    conv = cell.place(ARMAConv(1, 2, bias=False))
    torch.nn.init.ones_(conv.root_weight)
    assert_close(conv(data.x[:, :1], adjacency(data)), [[max(row[0], 0)] * 2 for row in graph.x], cell)


@BUG.xfail
def test_reported(cell):
    check(matrix, EDGELESS, cell)


@BUG.xfail("shape")
def test_shape(cell):
    data, _ = on_pyg.loaded(EDGELESS, cell)
    assert_equal(list(torch_geometric.utils.spmm(matrix(data), data.x[None]).shape), [1, 3, 1])


@BUG.xfail(when=lambda graph: graph.num_nodes > 2)  # With fewer, the wrong shape broadcasts.
@given_graphs(EDGELESS)
def test_any_graph(cell, graph):
    check(matrix, Graph(graph.num_nodes, [], graph.x), cell)


@given_graphs(EDGELESS)
def test_workaround(cell, graph):
    check(lambda data: data.edge_index, Graph(graph.num_nodes, [], graph.x), cell)

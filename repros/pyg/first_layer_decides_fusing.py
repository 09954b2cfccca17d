"""After one layer with an aggregation such as "lstm", every layer of its class fails on a sparse adjacency.

The first instance generates `propagate` for the whole class, without the fused branch if it has no use for it.
So `SAGEConv(aggr="lstm")` anywhere in a process breaks each `SAGEConv(aggr="mean")` that is built after it.
"""

import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("NotImplementedError", r"'message_and_aggregate' not implemented", on={"torch-geometric": ">=2.5"})
    ],
    workaround="Build a layer of that class with a plain aggregation first.",
    apis=["torch_geometric.nn.MessagePassing.propagate", "torch_geometric.utils.to_torch_csr_tensor"],
    affects=[
        "torch_geometric.nn.MessagePassing.propagate",
        "torch_geometric.utils.to_torch_csr_tensor",
        "torch_geometric.nn.MessagePassing",
    ],
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.8.1"},
    clean={"torch-geometric": "2.3.1 2.4.0"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing",
            "aggr in ('lstm', 'softmax', 'powermean', 'median', 'std', 'var', 'mul')",
            data="a later layer of that class is given a sparse adjacency",
            beside=[
                "torch.sparse_coo_tensor",
                "torch.sparse_csr_tensor",
                "torch_sparse.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
                "torch_geometric.utils.to_torch_coo_tensor",
                "torch_geometric.utils.to_torch_csr_tensor",
            ],
        )
    ],
)


# A class for each test, since the fault stays with it. With SAGEConv it would spoil other tests.
class BuiltLate(MessagePassing):
    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.propagate(edge_index, x=x)

    def message_and_aggregate(self, adj_t: Tensor, x: Tensor) -> Tensor:
        return adj_t @ x


class BuiltFirst(MessagePassing):
    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.propagate(edge_index, x=x)

    def message_and_aggregate(self, adj_t: Tensor, x: Tensor) -> Tensor:
        return adj_t @ x


REPORTED = Graph(2, [(0, 1), (1, 1)], x=[[1], [2]])


def sums(conv, graph, cell):
    def layer(data):
        matrix = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), (len(data.x),) * 2)
        return conv(data.x, matrix.coalesce())

    return on_pyg.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    BuiltLate(aggr="softmax")
    assert_close(sums(BuiltLate(aggr="sum"), REPORTED, cell), [[0], [3]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    BuiltLate(aggr="softmax")
    assert_close(sums(BuiltLate(aggr="sum"), graph, cell), graph.reduced(sum), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: another layer is built before it."""
    BuiltFirst(aggr="sum"), BuiltFirst(aggr="softmax")
    assert_close(sums(BuiltFirst(aggr="sum"), graph, cell), graph.reduced(sum), cell)

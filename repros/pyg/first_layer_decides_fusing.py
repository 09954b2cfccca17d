"""After one layer with an aggregation such as "lstm", every layer of its class fails on a sparse adjacency.

The first instance generates `propagate` for the whole class, without the fused branch if it has no use for it.
So `SAGEConv(aggr="lstm")` anywhere in a process breaks each `SAGEConv(aggr="mean")` that is built after it.
"""

from torch import Tensor
from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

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
    only={"fp32": "Precision plays no part.", "full": "It does not depend on sampling."},
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.8.1"},
    clean={"torch-geometric": "2.3.1 2.4.0"},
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


def sums(layer, cell):
    return layer(cell.tensor([[1], [2]]), cell.tensor([[0, 0], [1, 1]]).to_sparse())


@BUG.xfail
def test_reported(cell):
    BuiltLate(aggr="softmax")
    assert_close(sums(BuiltLate(aggr="sum"), cell), [[0], [3]], cell)


def test_workaround(cell):
    BuiltFirst(aggr="sum"), BuiltFirst(aggr="softmax")
    assert_close(sums(BuiltFirst(aggr="sum"), cell), [[0], [3]], cell)

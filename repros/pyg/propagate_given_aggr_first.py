"""A layer that calls `propagate(self.aggr, edge_index, ...)` is told that its `edge_index` is not supported.

That is the signature of PyG 1.0. The aggregation has since moved to the constructor, so its name is taken for the
edges.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Shen-Lab/GraphCL#53",
    related=["snap-stanford/pretrain-gnns#70"],
    mistake=True,
    symptoms=[
        Raises("ValueError", r"MessagePassing\.propagate`? only supports", through=["aggr"], on={"torch-geometric": ""})
    ],
    workaround="Call `self.propagate(edge_index, x=x)`, and pass `aggr=` to `super().__init__`.",
    causes={
        "The layer was written for PyG 1.0": "`edge_index` is the first argument of `propagate`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


class Old(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(self.aggr, edge_index, x=x)


class New(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)


def summed(layer, cell):
    return layer(aggr="add")(cell.tensor([[1], [3]]), cell.ids([[0, 1], [1, 0]]))


@BUG.xfail
def test_reported(cell):
    assert_close(summed(Old, cell), [[3], [1]], cell)


def test_workaround(cell):
    assert_close(summed(New, cell), [[3], [1]], cell)

"""A layer of your own whose messages are `[edges, heads, features]` fails in its aggregation.

Since PyG 1.6 the nodes are looked for in the last dimension but one, which here holds the heads.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#7121",
    related=["CheriseZhu/GIL#4"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"The expanded size of the tensor \(\d+\) must match the existing size \(\d+\) at non-singleton "
            r"dimension 1",
            through=["aggregate"],
            guess=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround="Pass `node_dim=0` to `super().__init__`.",
    causes={
        "The messages have three dimensions": "`self.node_dim == 0`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


class TwoHeads(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)

    def message(self, x_j):
        return x_j.view(-1, 2, 1)


def summed(layer, cell):
    return layer(cell.tensor([[1, 2], [3, 4]]), cell.ids([[0, 1, 1], [1, 0, 1]]))


@BUG.xfail
def test_reported(cell):
    assert_close(summed(TwoHeads(), cell), [[[3], [4]], [[4], [6]]], cell)


def test_workaround(cell):
    assert_close(summed(TwoHeads(node_dim=0), cell), [[[3], [4]], [[4], [6]]], cell)

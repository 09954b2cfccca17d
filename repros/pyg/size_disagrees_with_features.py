"""The tensors given to `propagate` disagree with each other, or with `size`, on the number of nodes.

`size` is `(sources, destinations)`, and every tensor that `message` reads with `_j` or `_i` needs that many rows.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="jianhao2016/AllSet#5",
    related=["feiyuchen7/M3NET#6", "Wu-Junran/SEP#2"],
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"Encountered tensor with size \d+ in dimension -?\d+, but expected size",
            on={"torch-geometric": ""},
        )
    ],
    workaround="Pass `x=(x_source, x_destination)` with `size=(len(x_source), len(x_destination))`.",
    causes={
        '`size` is in the other order, as in old code with `flow="target_to_source"`': "`size[0] == len(x_source)`",
        "The nodes are not in the last dimension but one": "`x.size(self.node_dim)` is the number of nodes",
        "An edge attribute is read with `_i` or `_j`": "only node attributes have these endings in `message`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


class Sum(MessagePassing):
    def forward(self, x, edge_index, size):
        return self.propagate(edge_index, x=x, size=size)


def summed(size, cell):
    return Sum()((cell.tensor([[1], [3]]), cell.tensor([[0]])), cell.ids([[0, 1], [0, 0]]), size)


@BUG.xfail
def test_reported(cell):
    assert_close(summed((1, 2), cell), [[4]], cell)


def test_workaround(cell):
    assert_close(summed((2, 1), cell), [[4]], cell)

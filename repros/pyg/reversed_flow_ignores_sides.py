"""With `flow="target_to_source"` on a bipartite graph, every layer reads `x_j` from the first of a pair.

It swaps the rows of `edge_index`, and not the two sides that they index. `reversed_flow_swaps_pair` is its return.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#3907",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0,<2.0.4"}),
        Raises(
            "IndexError",
            r"index out of range in self",
            on={"torch-geometric": ">=2.0,<2.0.4"},
            cells=["cpu"],
            through=["target_to_source"],
        ),
    ],
    workaround="Keep the default flow, and flip `edge_index` and the pair.",
    apis=["torch_geometric.nn.MessagePassing"],
    affects=["torch_geometric.nn.MessagePassing", "torch_geometric.nn.MessagePassing.edge_updater"],
    fix="pyg-team/pytorch_geometric#3907, in 2.0.4",
    confirmed={"torch-geometric": "2.0.0 2.0.2 2.0.3"},
    clean={"torch-geometric": "2.0.4 2.2.0 2.6.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


class Sum(MessagePassing):
    def forward(self, x, edge_index):
        return MessagePassing.propagate(self, edge_index, x=x)  # Not the one that later releases generate.


def sides(cell):
    return cell.tensor([[1], [2]]), cell.tensor([[10], [20]])


@BUG.xfail
def test_reported(cell):
    assert_close(Sum(flow="target_to_source")(sides(cell), cell.ids([[0], [1]])), [[20], [0]], cell)


def test_workaround(cell):
    assert_close(Sum()(sides(cell)[::-1], cell.ids([[0], [1]]).flip(0)), [[20], [0]], cell)

"""With `flow="target_to_source"` on a bipartite graph, a layer takes each message from the wrong side.

The `propagate` that PyG generates since 2.5 always reads `x_j` from the first of a pair. If the sides are of one size,
nothing is raised. PyG 2.5.2 fails to generate one for most of its own layers, which are spared.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.5"}),
        Raises(
            "IndexError",
            r"Found indices in .edge_index. that are larger",
            on={"torch-geometric": ">=2.5"},
            label="sizes",
        ),
    ],
    workaround="Keep the default flow, and flip `edge_index` and the pair.",
    apis=["torch_geometric.nn.SimpleConv"],  # SimpleConv shows it as `Sum` does.
    affects=[
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.nn.MessagePassing.edge_updater",
    ],
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.2 2.5.3 2.6.0 2.6.1 2.7.0 2.8.1"},
    related=["pyg-team/pytorch_geometric#3907"],
    clean={"torch-geometric": "2.3.1 2.4.0"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


class Sum(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)


def sides(cell, count):
    return cell.tensor([[1], [2]]), cell.tensor([[10], [20], [30]][:count])


@BUG.xfail
def test_reported(cell):
    assert_close(Sum(flow="target_to_source")(sides(cell, 2), cell.ids([[0], [1]])), [[20], [0]], cell)


@BUG.xfail("sizes")
def test_sides_of_two_sizes(cell):
    assert_close(Sum(flow="target_to_source")(sides(cell, 3), cell.ids([[0], [2]])), [[30], [0]], cell)


def test_workaround(cell):
    assert_close(Sum()(sides(cell, 2)[::-1], cell.ids([[0], [1]]).flip(0)), [[20], [0]], cell)

"""`RandomLinkSplit` makes edges up if the graph has exactly two.

It splits every tensor with a row per edge as an attribute, and `edge_index` always has two rows.
"""

from torch_geometric.transforms import RandomLinkSplit

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.2"})],
    workaround="Split so small a graph by hand, or in a batch with others.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    fix="PyG 2.0.2",
    confirmed={"torch-geometric": "2.0.0 2.0.1"},
    clean={"torch-geometric": "2.0.2 2.0.4 2.6.1"},
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
)


def made_up(graph, cell):
    train = RandomLinkSplit(0, 1, neg_sampling_ratio=0.0)(on_pyg.structure(graph).to(cell.device))[0]
    return [pair for pair in train.edge_index.t().tolist() if tuple(pair) not in graph.edges]


@BUG.xfail
def test_reported(cell):
    assert_equal(made_up(Graph(4, [(0, 1), (2, 3)]), cell), [], "edges that the graph lacks")


def test_workaround(cell):
    assert_equal(made_up(Graph(6, [(0, 1), (2, 3), (4, 5)]), cell), [], "edges that the graph lacks")

"""`FeaturePropagation` fails on a directed graph whose last source comes after its last destination.

It normalises a sparse matrix without giving the number of nodes, so the degrees end at the last destination.
"""

from torch_geometric import transforms

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("IndexError", r"index \d+ is out of bounds for dimension 0", on={"torch-geometric": ">=2.4"})],
    workaround="Give the last node a self loop.",
    apis=["torch_geometric.transforms.FeaturePropagation"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def filled(edges, cell):
    data = on_pyg.whole(Graph(3, edges, x=[[0], [4], [5]]), cell)
    return transforms.FeaturePropagation(data.x == 0, 1)(data).x


@BUG.xfail
def test_reported(cell):
    assert_close(filled([(1, 0), (2, 1)], cell), [[4], [4], [5]], cell)


def test_workaround(cell):
    assert_close(filled([(1, 0), (2, 1), (2, 2)], cell), [[4], [4], [5]], cell)

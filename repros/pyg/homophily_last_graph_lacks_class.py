"""The `edge_insensitive` homophily of a batch fails if its last graph has no node of the last class.

It counts the pairs of a graph and a class from the largest that occurs.
"""

from torch_geometric.utils import homophily

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-geometric": ">=2.0.4"},
    symptoms=[
        Raises("RuntimeError", r"shape '\[\d+, \d+\]' is invalid for input of size", on={"torch-geometric": ">=2.0.4"})
    ],
    workaround="Put a graph that has the last class at the end of the batch.",
    apis=["torch_geometric.utils.homophily"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def of_two_pairs(classes, cell):
    return homophily(
        cell.ids([[0, 1, 2, 3], [1, 0, 3, 2]]), cell.ids(classes), cell.ids([0, 0, 1, 1]), "edge_insensitive"
    )


@BUG.xfail
def test_reported(cell):
    assert_equal(of_two_pairs([0, 1, 0, 0], cell), [0, 0])


def test_workaround(cell):
    assert_equal(of_two_pairs([0, 0, 0, 1], cell), [0, 0])

"""`RandomLinkSplit` fails on an assertion if the edges have labels and negatives are drawn.

It compares the number of one part's labels with the number of all edges.
"""

from torch_geometric.transforms import RandomLinkSplit

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "AssertionError",
            r"edge_label\.size\(0\) == store\.edge_index\.size\(1\)",
            on={"torch-geometric": ">=2.1,<2.3"},
        )
    ],
    workaround="Split with `neg_sampling_ratio=0`, and draw the negatives with `negative_sampling`.",
    apis=["torch_geometric.transforms.RandomLinkSplit(key)"],
    fix="pyg-team/pytorch_geometric#6671, in 2.3.0",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0"},
    clean={"torch-geometric": "2.0.4 2.3.0 2.3.1 2.6.1"},
    only={
        "cpu": "Data is split before it is moved.",
        "fp32": "It takes only ids.",
        "full": "It takes the whole graph.",
    },
)


def labels_for_testing(cell, negatives):
    data = on_pyg.structure(Graph(9, [(0, 1), (1, 2), (2, 3), (3, 4)]))
    data.edge_label = cell.ids([5, 5, 5, 5])
    return RandomLinkSplit(1, 1, neg_sampling_ratio=negatives)(data)[2].edge_label


@BUG.xfail
@meets("link_split_loses_labels")
def test_reported(cell):
    """Classes move up by one, to make room for the negatives' 0."""
    assert_equal(labels_for_testing(cell, 1.0), [6, 0])


def test_workaround(cell):
    assert_equal(len(labels_for_testing(cell, 0.0)), 1)

"""`TopKPooling(ratio=1.0)` keeps one node of each graph, and not all of them.

The documentation tells a share from a count by its type, and the code by its being less than 1. `SAGPooling`,
`ASAPooling` and `PANPooling` select in the same way.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#5395"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2"})],
    workaround="Give a count that no graph reaches.",
    apis=["torch_geometric.nn.TopKPooling"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2"},
)


def nodes_kept(ratio, cell):
    return len(cell.place(nn.TopKPooling(1, ratio))(cell.tensor([[1], [2], [3]]), cell.ids([[0], [1]]))[0])


@BUG.xfail
def test_reported(cell):
    assert_equal(nodes_kept(1.0, cell), 3)


def test_workaround(cell):
    assert_equal(nodes_kept(10**6, cell), 3)

"""`RandomLinkSplit(is_undirected=True)` loses some edges and keeps others twice, so held-out edges pass messages.

It shuffles the edges' ids, and then picks one direction with a mask that is in the old order.
"""

from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import to_undirected

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3440",
    fix="PyG 2.0.3",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"})],
    workaround="Split a graph that has one direction of each edge, and make each part undirected.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.0.2"},
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

STAR = Graph(21, sorted(pair for leaf in range(1, 21) for pair in ((0, leaf), (leaf, 0))))


@BUG.xfail
def test_reported(cell):
    split = RandomLinkSplit(0, 0, is_undirected=True, neg_sampling_ratio=0.0)
    train = split(on_pyg.structure(STAR).to(cell.device))[0]
    assert_equal(sorted(train.edge_index.t().tolist()), STAR.edges, "the edges, when none is held out")


def test_workaround(cell):
    data = on_pyg.structure(Graph(21, [(u, v) for u, v in STAR.edges if u < v])).to(cell.device)
    train = RandomLinkSplit(0, 0, neg_sampling_ratio=0.0)(data)[0]
    assert_equal(to_undirected(train.edge_index).t(), STAR.edges, "the edges, when none is held out")

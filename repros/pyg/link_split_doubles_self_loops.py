"""`RandomLinkSplit(is_undirected=True)` doubles every self loop that passes messages.

It keeps one direction of each edge, and then adds the reverse of all that it kept.
"""

from torch_geometric.transforms import RandomLinkSplit
from torch_geometric.utils import segregate_self_loops

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Remove self loops before the split, and add them to each part after it.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    data = on_pyg.structure(Graph(3, [(0, 0), (0, 1), (1, 0)])).to(cell.device)
    train = RandomLinkSplit(0, 0, is_undirected=True, neg_sampling_ratio=0.0)(data)[0]
    assert_equal(sorted(train.edge_index.t().tolist()), [[0, 0], [0, 1], [1, 0]], "the edges, when none is held out")


@meets("link_split_two_edges_scrambled")
def test_workaround(cell):
    data = on_pyg.structure(Graph(3, [(0, 0), (0, 1), (1, 0)])).to(cell.device)
    data.edge_index, _, loops, _ = segregate_self_loops(data.edge_index)
    train = RandomLinkSplit(0, 0, is_undirected=True, neg_sampling_ratio=0.0)(data)[0]
    assert_equal(sorted(train.edge_index.t().tolist() + loops.t().tolist()), [[0, 0], [0, 1], [1, 0]])

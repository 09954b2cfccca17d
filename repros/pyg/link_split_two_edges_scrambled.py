"""`RandomLinkSplit` makes edges up if the graph has exactly two.

It splits every tensor with a row per edge as an attribute, and `edge_index` always has two rows.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.2"})],
    workaround="Split so small a graph by hand, or in a batch with others.",
    apis=["torch_geometric.transforms.RandomLinkSplit"],
    fix="PyG 2.0.2",
    confirmed={"torch-geometric": "2.0.0 2.0.1"},
    clean={"torch-geometric": "2.0.2 2.0.4 2.6.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.transforms.RandomLinkSplit", data="a graph has exactly two edges")],
)

REPORTED = Graph(4, [(0, 1), (2, 3)])


def made_up(graph, cell):
    data, graph = on_pyg.loaded(graph, cell)
    data = Data(edge_index=data.edge_index, edge_weight=data.w, num_nodes=graph.num_nodes)
    train = RandomLinkSplit(0, 1, neg_sampling_ratio=0.0)(data)[0]
    kept = zip(*train.edge_index.tolist(), train.edge_weight.tolist())
    return sorted(set(kept) - set(zip(graph.src, graph.dst, graph.w)))


@BUG.xfail
def test_reported(cell):
    assert_equal(made_up(REPORTED, cell), [], "edges that the graph lacks")


@BUG.xfail(when=lambda graph: len(graph.edges) == 2)
@given_graphs(REPORTED, where=lambda graph: 2 <= len(graph.edges) <= graph.num_nodes**2 / 2)
def test_any_graph(cell, graph):
    assert_equal(made_up(graph, cell), [], "edges that the graph lacks")


def test_workaround(cell):
    assert_equal(made_up(Graph(6, [(0, 1), (2, 3), (4, 5)]), cell), [], "edges that the graph lacks")

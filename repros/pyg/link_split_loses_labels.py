"""`RandomLinkSplit` gives every validation and test edge the label 1, whatever its class.

After labelling the training edges, it deletes `edge_label` from its input.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import RandomLinkSplit

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.2"})],
    workaround="Look the classes up afterwards, by `edge_label_index`.",
    apis=["torch_geometric.transforms.RandomLinkSplit(key)"],
    fix="PyG 2.0.2",
    confirmed={"torch-geometric": "2.0.0 2.0.1"},
    clean={"torch-geometric": "2.0.2 2.0.4 2.6.1"},
    only={"fp32": "No floats: the labels are classes, which these releases take only as int64."},
    severity="medium",
    triggers=[Trigger("torch_geometric.transforms.RandomLinkSplit", data="the edges have classes in `edge_label`")],
)

PATH = Graph(9, [(0, 1), (1, 2), (2, 3), (3, 4)])


def can_be_split(graph):
    return 3 <= len(graph.edges) <= graph.num_nodes**2 / 2


def split(data, **labels):
    data = Data(edge_index=data.edge_index, num_nodes=data.num_nodes, **labels)
    return RandomLinkSplit(1, 1, neg_sampling_ratio=0.0)(data)


def check(graph, cell):
    train, _, test = split(on_pyg.loaded(graph, cell)[0], edge_label=cell.ids([5] * len(graph.edges)))
    assert_equal(test.edge_label, train.edge_label[:1], "the class of the test edge, which all edges share")


@BUG.xfail
def test_reported(cell):
    check(PATH, cell)


@BUG.xfail(when=can_be_split)
@given_graphs(PATH, where=can_be_split)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(PATH, where=can_be_split)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    classes = dict.fromkeys(graph.edges, 5)
    assert_equal([classes[u, v] for u, v in split(data)[2].edge_label_index.t().tolist()], [5])

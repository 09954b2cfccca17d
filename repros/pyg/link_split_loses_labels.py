"""`RandomLinkSplit` gives every validation and test edge the label 1, whatever its class.

After labelling the training edges, it deletes `edge_label` from its input.
"""

from torch_geometric.transforms import RandomLinkSplit

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.2"})],
    workaround="Look the classes up afterwards, by `edge_label_index`.",
    apis=["torch_geometric.transforms.RandomLinkSplit(key)"],
    fix="PyG 2.0.2",
    confirmed={"torch-geometric": "2.0.0 2.0.1"},
    clean={"torch-geometric": "2.0.2 2.0.4 2.6.1"},
    only={
        "cpu": "Data is split before it is moved.",
        "fp32": "It takes only ids.",
        "full": "It takes the whole graph.",
    },
)

PATH = Graph(9, [(0, 1), (1, 2), (2, 3), (3, 4)])


def split(data):
    return RandomLinkSplit(1, 1, neg_sampling_ratio=0.0)(data)


@BUG.xfail
def test_reported(cell):
    data = on_pyg.structure(PATH)
    data.edge_label = cell.ids([5, 5, 5, 5])
    train, _, test = split(data)
    assert_equal(test.edge_label, train.edge_label[:1], "the class of the test edge, which all edges share")


def test_workaround(cell):
    classes = dict.fromkeys(PATH.edges, 5)
    test = split(on_pyg.structure(PATH))[2]
    assert_equal([classes[u, v] for u, v in test.edge_label_index.t().tolist()], [5])

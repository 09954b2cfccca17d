"""`to_homogeneous` puts every node of the types that have no `train_mask` into the training set.

It fills missing attributes with -1, which is True in a mask.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8856",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2,<2.5"})],
    workaround="Give every node type the mask, all False where it has no labels.",
    apis=["torch_geometric.data.HeteroData.to_homogeneous(dummy_values)"],
    affects=[
        "torch_geometric.data.HeteroData.to_homogeneous(dummy_values)",
        "torch_geometric.data.Data.to_heterogeneous",
    ],
    fix="pyg-team/pytorch_geometric#8858, in 2.5.0",
    confirmed={"torch-geometric": "2.2.0 2.3.0 2.3.1 2.4.0"},
    clean={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[
        Trigger(
            "torch_geometric.data.HeteroData.to_homogeneous",
            "dummy_values == True",
            data="only some node types have a mask",
        )
    ],
)

REPORTED = HeteroGraph(
    {"paper": 2, "author": 3}, {("author", "writes", "paper"): [(0, 1)], ("paper", "by", "author"): [(1, 0)]}
)


def check(graph, cell, trained, others=()):
    data, graph = on_pyg.loaded(graph, cell)
    for kind in (trained, *others):
        data[kind].train_mask = cell.ids([kind == trained] * graph.num_nodes[kind]).bool()
    data = data.to_homogeneous()
    assert_equal(data.x[data.train_mask], graph.x[trained], "the features of the training nodes")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, "paper")


@BUG.xfail(when=lambda graph: graph.num_nodes["a"])
@given_hetero_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, "b")


@given_hetero_graphs()
def test_workaround(cell, graph):
    """The call stays: every type gets the mask."""
    check(graph, cell, "b", others=["a"])

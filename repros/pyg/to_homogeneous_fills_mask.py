"""`to_homogeneous` puts every node of the types that have no `train_mask` into the training set.

It fills missing attributes with -1, which is True in a mask.
"""

from gnnrepro import Bug, WrongValue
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
    only={"fp32": "The mask is boolean.", "full": "The mask picks the seeds, so it is made before sampling."},
    confirmed={"torch-geometric": "2.2.0 2.3.0 2.3.1 2.4.0"},
    clean={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def training_nodes(graph, cell, **masks):
    data = on_pyg.structure(graph).to(cell.device)
    for kind, trained in masks.items():
        data[kind].train_mask = cell.ids([trained] * graph.num_nodes[kind]).bool()
    return data.to_homogeneous().train_mask.nonzero().view(-1)


@BUG.xfail
def test_reported(cell):
    graph = HeteroGraph({"paper": 2, "author": 3}, {("author", "writes", "paper"): [(0, 1)]})
    assert_equal(training_nodes(graph, cell, paper=1), [0, 1])


@BUG.xfail(when=lambda graph: graph.num_nodes["b"])
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_equal(training_nodes(graph, cell, a=1), range(graph.num_nodes["a"]))


@given_hetero_graphs()
def test_workaround(cell, graph):
    assert_equal(training_nodes(graph, cell, a=1, b=0), range(graph.num_nodes["a"]))

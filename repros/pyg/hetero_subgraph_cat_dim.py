"""`HeteroData.subgraph` fails on an edge attribute with a column per edge, such as one with "index" in its name.

It knows that the edges lie along the last dimension, and masks the first. With two edges that is silently wrong.
"""

import torch
from torch_geometric.data import HeteroData

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10768",
    symptoms=[
        Raises(
            "IndexError", r"The shape of the mask \[\d+\] at index 0 does not match", on={"torch-geometric": ">=2.1"}
        ),
        WrongValue(on={"torch-geometric": ">=2.1"}, label="two edges"),
    ],
    workaround='Store it with a row per edge, under a name without "index".',
    apis=["torch_geometric.data.HeteroData.subgraph"],
    confirmed={"torch-geometric": "2.1.0.post1 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    only={"fp32": "No floats: the attribute that it cuts along the wrong side holds node ids."},
    triggers=[
        Trigger(
            "torch_geometric.data.HeteroData.subgraph",
            data='an edge attribute has a column per edge, as one with "index" in its name does',
        )
    ],
)

LINK = ("a", "r", "a")


def check(graph, cell, name="pair_index", arrange=torch.clone):
    """The attribute holds the ends of each edge, and the first two nodes are kept."""
    loaded, graph = on_pyg.loaded(HeteroGraph({"a": graph.num_nodes["a"]}, {LINK: graph.edges[LINK]}), cell)
    data = HeteroData()
    data["a"].num_nodes, data[LINK].edge_index = graph.num_nodes["a"], loaded[LINK].edge_index
    data[LINK][name] = arrange(data[LINK].edge_index)
    kept = data.subgraph({"a": cell.ids(range(graph.num_nodes["a"])[:2])})
    assert_equal(arrange(kept[LINK][name]).t(), [edge for edge in graph.edges[LINK] if max(edge) < 2])


@BUG.xfail
def test_reported(cell):
    check(HeteroGraph({"a": 3}, {LINK: [(0, 1), (1, 2), (2, 0)]}), cell)


@BUG.xfail("two edges")
def test_two_edges(cell):
    check(HeteroGraph({"a": 3}, {LINK: [(0, 1), (2, 0)]}), cell)


@BUG.xfail
@given_hetero_graphs(HeteroGraph({"a": 3}, {LINK: [(0, 1)]}), where=lambda graph: len(graph.edges[LINK]) != 2)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_hetero_graphs()
def test_workaround(cell, graph):
    check(graph, cell, "pair", torch.t)

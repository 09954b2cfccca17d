"""`HeteroData.subgraph` fails on an edge attribute with a column per edge, such as one with "index" in its name.

It knows that the edges lie along the last dimension, and masks the first. With two edges that is silently wrong.
"""

import torch

from gnnrepro import Bug, Raises, WrongValue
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
    only={"fp32": "The attribute holds ids.", "full": "The nodes are given, not sampled."},
    confirmed={"torch-geometric": "2.1.0.post1 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

LINK = ("a", "r", "a")


def ends_among_first_two(graph, cell, name="pair_index", arrange=torch.clone):
    data = on_pyg.structure(HeteroGraph({"a": graph.num_nodes["a"]}, {LINK: graph.edges[LINK]})).to(cell.device)
    data[LINK][name] = arrange(data[LINK].edge_index)
    return arrange(data.subgraph({"a": cell.ids(range(graph.num_nodes["a"])[:2])})[LINK][name]).t()


@BUG.xfail
def test_reported(cell):
    assert_equal(ends_among_first_two(HeteroGraph({"a": 3}, {LINK: [(0, 1), (1, 2), (2, 0)]}), cell), [(0, 1)])


@BUG.xfail("two edges")
def test_two_edges(cell):
    assert_equal(ends_among_first_two(HeteroGraph({"a": 3}, {LINK: [(0, 1), (2, 0)]}), cell), [(0, 1)])


@BUG.xfail
@given_hetero_graphs(HeteroGraph({"a": 3}, {LINK: [(0, 1)]}), where=lambda graph: len(graph.edges[LINK]) != 2)
def test_any_graph(cell, graph):
    assert_equal(ends_among_first_two(graph, cell), [edge for edge in graph.edges[LINK] if max(edge) < 2])


@given_hetero_graphs()
def test_workaround(cell, graph):
    right = [edge for edge in graph.edges[LINK] if max(edge) < 2]
    assert_equal(ends_among_first_two(graph, cell, "pair", torch.t), right)

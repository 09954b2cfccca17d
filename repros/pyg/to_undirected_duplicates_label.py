"""`ToUndirected` repeats a graph's label if the graph has exactly one edge.

It takes any tensor that is as long as the list of edges for an edge attribute. This was fixed once, and came back.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import ToUndirected

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9912",
    related=["pyg-team/pytorch_geometric#3879"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.0.4 || >=2.1"})],
    workaround="Attach the label after the transform.",
    apis=["torch_geometric.transforms.ToUndirected"],
    confirmed={"torch-geometric": "2.0.2 2.0.3 2.1.0.post1 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.4"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.transforms.ToUndirected", data="a graph has exactly one edge, and a label of its own")
    ],
)


def unlabelled(graph, cell):
    return Data(edge_index=on_pyg.loaded(graph, cell)[0].edge_index, num_nodes=graph.num_nodes)


def labelled(data, cell):
    data.y = cell.tensor([7])
    return data


def undirected_label(graph, cell):
    return ToUndirected()(labelled(unlabelled(graph, cell), cell)).y


@BUG.xfail
def test_reported(cell):
    assert_close(undirected_label(Graph(2, [(0, 1)]), cell), [7], cell, "the label")


@BUG.xfail(when=lambda graph: len(graph.edges) == 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(undirected_label(graph, cell), [7], cell, "the label")


@meets("to_undirected_two_edges_unreversed", "one type", when=lambda graph: len(graph.edges) == 2)
@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    data = labelled(ToUndirected()(unlabelled(graph, cell)), cell)
    assert_close([data.y, data.is_undirected()], [[7], True], cell)

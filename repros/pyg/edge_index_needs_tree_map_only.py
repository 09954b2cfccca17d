"""On a torch before 1.13, most operations on an `EdgeIndex` fail on a missing `tree_map_only`.

Since PyG 2.6 it unwraps itself with that private function of torch's, whichever torch is installed.
"""

import torch_geometric

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("AttributeError", r"has no attribute 'tree_map_only'", on={"torch-geometric": ">=2.6", "torch": "<1.13"})
    ],
    everywhere=True,
    workaround="Use a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.EdgeIndex"],
    confirmed={"torch-geometric": "2.6.1", "torch": "1.12.1"},
    clean={"torch-geometric": "2.5.3", "torch": "1.13.1"},
    severity="low",
    only={"fp32": "No floats: an `EdgeIndex` holds only ids, and their largest is taken."},
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, plain=False):
    data, graph = on_pyg.loaded(graph, cell)
    edges = torch_geometric.EdgeIndex(data.edge_index)
    assert_equal((edges.as_tensor() if plain else edges).max(), max(graph.src + graph.dst))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, plain=True)

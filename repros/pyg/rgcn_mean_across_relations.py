"""With pyg-lib and some hundreds of relations, `RGCNConv` takes one mean over all relations instead of one for each.

A heuristic on sizes then picks `segment_matmul`, and that path aggregates all edges at once. So the same weights give
other numbers on another machine, or in a larger batch. Before 2.4 it takes that path at any size.
"""

from torch_geometric.nn import FastRGCNConv, RGCNConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#5052"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.2", "pyg-lib": ""}),
        WrongValue(on={"torch-geometric": ">=2.2,<2.4", "pyg-lib": ""}, label="any size"),
    ],
    workaround="Use `FastRGCNConv`, or set `torch_geometric.backend.use_segment_matmul = False`.",
    apis=["torch_geometric.nn.RGCNConv"],
    confirmed={"torch-geometric": "2.2.0 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1", "pyg-lib": "0.4.0"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def convolve(layer, graph, cell, relations=500):
    """Each edge has a relation to itself, so the sum of the relations' means is a plain sum."""
    conv = cell.place(layer(2, 2, relations, root_weight=False, bias=False))
    conv.weight.data = cell.tensor([[[1, 0], [0, 1]]] * relations)
    return conv(cell.tensor(graph.x), on_pyg.edge_index(graph, cell.device), cell.ids(range(len(graph.edges))))


def fits(graph):
    return 0 < len(graph.edges) <= 500


@BUG.xfail
def test_reported(cell):
    graph = Graph(3, [(1, 0), (2, 0)], x=[[0, 0], [2, 4], [6, 8]])
    assert_close(convolve(RGCNConv, graph, cell), [[8, 12], [0, 0], [0, 0]], cell)


@BUG.xfail("any size")
def test_two_relations(cell):
    graph = Graph(2, [(0, 0), (1, 0)], x=[[2, 4], [6, 8]])
    assert_close(convolve(RGCNConv, graph, cell, relations=2), [[8, 12], [0, 0]], cell)


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(where=fits)
def test_any_graph(cell, graph):
    assert_close(convolve(RGCNConv, graph, cell), graph.reduced(sum), cell)


@given_graphs(where=fits)
def test_workaround(cell, graph):
    assert_close(convolve(FastRGCNConv, graph, cell), graph.reduced(sum), cell)

"""`HypergraphConv` divides by the weights of hyperedges, and never multiplies by them.

Its formula is D^-1 H W B^-1 H^T X. The weights go into the degrees D, and the factor W is left out.
"""

from torch_geometric.nn import HypergraphConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#6918",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Give whole weights by repeating each hyperedge, and pass no `hyperedge_weight`.",
    apis=["torch_geometric.nn.HypergraphConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    related=["pyg-team/pytorch_geometric#10600"],
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def convolve(graph, cell, weight=1, copies=1):
    """Each destination is a hyperedge that holds its sources. A weight that all of them share should cancel out."""
    conv, count = on_pyg.with_unit_weights(HypergraphConv(2, 2), cell), graph.num_nodes
    hyperedges = [v + copy * count for copy in range(copies) for v in graph.dst]
    weights = cell.tensor([weight] * count * copies)
    return conv(cell.tensor(graph.x), cell.ids([list(graph.src) * copies, hyperedges]), weights)


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(Graph(2, [(0, 0), (1, 0)], x=[[2, 0], [6, 4]]), cell, weight=2), [[4, 2], [4, 2]], cell)


@BUG.xfail(when=lambda graph: bool(graph.edges))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(convolve(graph, cell, weight=2), convolve(graph, cell), cell, scale=4)


def test_workaround(cell):
    assert_close(convolve(Graph(2, [(0, 0), (1, 0)], x=[[2, 0], [6, 4]]), cell, copies=2), [[4, 2], [4, 2]], cell)

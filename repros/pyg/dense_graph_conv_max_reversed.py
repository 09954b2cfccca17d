"""`DenseGraphConv(aggr="max")` sends messages the other way than it does with "add" or "mean".

Those reduce along each row of the adjacency matrix, as every dense layer does. The maximum is taken along each column.
"""

from torch_geometric.nn import DenseGraphConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Transpose the matrix for `max`.",
    apis=["torch_geometric.nn.DenseGraphConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def maxima(graph, cell, transposed=False):
    conv = on_pyg.with_unit_weights(DenseGraphConv(2, 2, aggr="max"), cell)
    x, a = cell.tensor(graph.x), cell.tensor([[(u, v) in graph.edges for u in graph.nodes] for v in graph.nodes])
    return conv(x, a.t() if transposed else a)[0] - x


@BUG.xfail
def test_reported(cell):
    assert_close(maxima(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell), [[0, 0], [1, 2]], cell)


@BUG.xfail(when=lambda graph: any((v, u) not in graph.edges for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(maxima(graph, cell), graph.reduced(max), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(maxima(graph, cell, transposed=True), graph.reduced(max), cell)

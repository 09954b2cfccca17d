"""`DenseGraphConv(aggr="max")` sends messages the other way than it does with "add" or "mean".

Those reduce along each row of the adjacency matrix, as every dense layer does. The maximum is taken along each column.
"""

from torch_geometric.nn import DenseGraphConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Transpose the matrix for `max`.",
    apis=["torch_geometric.nn.DenseGraphConv"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.nn.DenseGraphConv", "aggr == 'max'", data="the adjacency matrix is not symmetric")
    ],
)


def check(graph, cell, transposed=False):
    data, graph = on_pyg.loaded(graph, cell)
    conv = on_pyg.with_unit_weights(DenseGraphConv(2, 2, aggr="max"), cell)
    a = data.x.new_zeros(graph.num_nodes, graph.num_nodes)
    a[data.edge_index[1], data.edge_index[0]] = 1
    assert_close(conv(data.x, a.t() if transposed else a)[0] - data.x, graph.reduced(max), cell)


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell)


@BUG.xfail(when=lambda graph: any((v, u) not in graph.edges for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: its matrix is transposed first."""
    check(graph, cell, transposed=True)

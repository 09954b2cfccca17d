"""`to_dense_adj` holds values that no edge has, if two edges join the same nodes.

It adds up the attributes of parallel edges. That is by design, and has been documented since this report.
"""

from torch_geometric.utils import coalesce, to_dense_adj

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7998",
    related=["pyg-team/pytorch_geometric#8016"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround='Merge parallel edges first, and say how: coalesce(edge_index, edge_attr, reduce="mean").',
    apis=["torch_geometric.utils.to_dense_adj", "torch_geometric.utils.coalesce"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.utils.to_dense_adj", data="two edges join the same nodes")],
)


def entries(graph, cell, prepare=lambda edge_index, weights: (edge_index, weights)):
    """Each edge's entry in the matrix, when every edge weighs 0.5."""

    def layer(data):
        edge_index, weights = prepare(data.edge_index, data.w)
        return to_dense_adj(edge_index, None, weights, len(data.x))[0, data.edge_index[0], data.edge_index[1]]

    return on_pyg.per_edge(layer, graph, cell, w=cell.tensor([0.5] * len(graph.edges)))


@BUG.xfail
def test_reported(cell):
    assert_close(entries(Graph(2, [(0, 1), (0, 1), (1, 0)]), cell), [0.5, 0.5, 0.5], cell)


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@given_graphs(where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    assert_close(entries(graph, cell), [0.5] * len(graph.edges), cell)


@given_graphs(where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    assert_close(entries(graph, cell, lambda *edges: coalesce(*edges, reduce="mean")), [0.5] * len(graph.edges), cell)

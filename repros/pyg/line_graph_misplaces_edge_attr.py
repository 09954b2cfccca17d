"""In the `LineGraph` of a directed graph, nodes get the features of the wrong edges unless these were sorted.

The nodes are numbered by the coalesced edges, as documented, and `x` is the `edge_attr` from before coalescing.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import LineGraph

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Call `data = data.coalesce()` first.",
    apis=["torch_geometric.transforms.LineGraph"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.transforms.LineGraph",
            data="the graph is taken as directed, and its edges have `edge_attr` and are not sorted",
        )
    ],
)

REPORTED = Graph(3, [(1, 2), (0, 1), (2, 0)], w=[12, 1, 20])


def check(graph, cell, prepare=lambda data: data):
    loaded, graph = on_pyg.loaded(graph, cell)
    data = Data(edge_index=loaded.edge_index, edge_attr=loaded.w, num_nodes=graph.num_nodes)
    right = [sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in sorted(set(graph.edges))]
    assert_equal(LineGraph(force_directed=True)(prepare(data)).x, right)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.edges != sorted(set(graph.edges)))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, lambda data: data.coalesce())

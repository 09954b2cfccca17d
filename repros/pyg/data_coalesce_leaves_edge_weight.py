"""After `Data.coalesce()`, `edge_weight` belongs to other edges.

It sorts and merges `edge_index` and `edge_attr`, and no other edge attribute. `Data.sort()` moves them all.
"""

from torch_geometric.data import Data

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Keep the weights in `edge_attr`, or use the transform `RemoveDuplicatedEdges`.",
    apis=["torch_geometric.data.Data.coalesce"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[
        Trigger(
            "torch_geometric.data.Data.coalesce",
            data="the edges are unsorted or repeated, and have an attribute other than `edge_attr`",
        )
    ],
)

REPORTED = Graph(3, [(1, 2), (0, 1), (2, 0)], w=[12, 1, 20])


def check(graph, cell, name="edge_weight"):
    loaded, graph = on_pyg.loaded(graph, cell)
    data = Data(edge_index=loaded.edge_index, num_nodes=graph.num_nodes)
    data[name] = loaded.w
    right = [sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in sorted(set(graph.edges))]
    assert_equal(data.coalesce()[name], right)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.edges != sorted(set(graph.edges)))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, "edge_attr")

"""After `Data.coalesce()`, `edge_weight` belongs to other edges.

It sorts and merges `edge_index` and `edge_attr`, and no other edge attribute. `Data.sort()` moves them all.
"""

import torch_geometric  # noqa: F401 (`on_pyg` builds its data)

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Keep the weights in `edge_attr`, or use the transform `RemoveDuplicatedEdges`.",
    apis=["torch_geometric.data.Data.coalesce"],
    only={"fp32": "Values are only moved.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

REPORTED = Graph(3, [(1, 2), (0, 1)], w=[12, 1])


def result(graph, cell, name="edge_weight"):
    data = on_pyg.structure(graph).to(cell.device)
    data[name] = cell.tensor(graph.w)
    return data.coalesce()[name]


def right(graph):
    return [sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in sorted(set(graph.edges))]


@BUG.xfail
def test_reported(cell):
    assert_equal(result(REPORTED, cell), [1, 12])


@BUG.xfail(when=lambda graph: graph.edges != sorted(set(graph.edges)))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(result(graph, cell), right(graph))


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(result(graph, cell, "edge_attr"), right(graph))

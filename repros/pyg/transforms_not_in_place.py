"""`transform(data)` silently does nothing unless its result is kept, so features stay unnormalised or edges one-way.

Since PyG 2.4 every transform works on a shallow copy. A transform of your own that overrides `__call__` still changes
its input.
"""

import torch_geometric.transforms as T

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7429",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Keep the result: `data = transform(data)`.",
    apis=["torch_geometric.transforms.NormalizeFeatures", "torch_geometric.transforms.AddSelfLoops"],
    affects=["torch_geometric.transforms"],
    triggers=[Trigger("torch_geometric.transforms.BaseTransform", "call.discarded")],
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)

GRAPH = Graph(2, [(0, 1)], x=[[0, 1, 3], [2, 2, 4]])


def shares(graph):
    return [[value / sum(row) for value in row] for row in graph.x]


@BUG.xfail
def test_reported(cell):
    data, graph = on_pyg.loaded(GRAPH, cell)
    T.NormalizeFeatures()(data)
    assert_close(data.x, shares(graph), cell)


@BUG.xfail(when=lambda graph: graph.num_nodes > 0)
@given_graphs()
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    T.AddSelfLoops()(data)
    assert_equal(data.edge_index.size(1), len(graph.edges) + graph.num_nodes)


def test_workaround(cell):
    data, graph = on_pyg.loaded(GRAPH, cell)
    data = T.NormalizeFeatures()(data)
    assert_close(data.x, shares(graph), cell)

"""`GCNConv(improved=True)` is a plain GCN unless it is given edge weights.

Since 2.3 the self loops are added before the missing weights are filled with ones, so the loops weigh 1 and not 2.
"""

import torch
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#6957"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Pass edge weights of one.",
    apis=["torch_geometric.nn.GCNConv(improved)"],
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.2.0"},
    severity="high",
    triggers=[
        Trigger(
            ["torch_geometric.nn.GCNConv", "torch_geometric.nn.GCN"],
            "improved == True and call.edge_weight is None and normalize != False and add_self_loops != False",
        ),
        Trigger(
            "torch_geometric.nn.conv.gcn_conv.gcn_norm",
            "improved == True and edge_weight is None and add_self_loops != False",
        ),
    ],
    affects=["torch_geometric.nn.GCNConv", "torch_geometric.nn.GCN", "torch_geometric.nn.conv.gcn_conv.gcn_norm"],
)


def improved(graph, cell, weights=lambda data: None):
    conv = on_pyg.with_unit_weights(GCNConv(2, 2, improved=True), cell)
    return on_pyg.per_node(lambda data: conv(data.x, data.edge_index, weights(data)), graph, cell)


def by_formula(data):
    """A loop of weight 2 at each node that has none, and symmetric normalization by the degrees in `data`."""
    nodes, edges = range(len(data.x)), data.edge_index.t().tolist()
    a = [[edges.count([u, v]) if u != v else 2 - ([v, v] in edges) for u in nodes] for v in nodes]
    a = torch.tensor(a, dtype=torch.float64)
    return a / (a.sum(1, keepdim=True) * a.sum(1)).sqrt() @ data.x.cpu().double()


@BUG.xfail
def test_reported(cell):
    assert_close(improved(Graph(2, [(0, 1)], x=[[0, 0], [3, 6]]), cell), [[0, 0], [2, 4]], cell)


@BUG.xfail(when=lambda graph: any(u != v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(improved(graph, cell), on_pyg.per_node(by_formula, graph, cell), cell, scale=4)


@BUG.xfail
def test_gcn_norm(cell):
    """Layers of other packages call it directly."""
    data, graph = on_pyg.loaded(Graph(2, [(0, 1)]), cell)
    _, weights = gcn_norm(data.edge_index, None, graph.num_nodes, improved=True, dtype=cell.dtype)
    assert_close(weights, [6**-0.5, *(2 / (2 + degree) for degree in graph.in_degrees)], cell)


@given_graphs()
def test_workaround(cell, graph):
    out = improved(graph, cell, lambda data: torch.ones_like(data.w))
    assert_close(out, on_pyg.per_node(by_formula, graph, cell), cell, scale=4)

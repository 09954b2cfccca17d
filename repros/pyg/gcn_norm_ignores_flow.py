"""`GCNConv(flow="target_to_source")` normalizes a directed graph by the degrees of the other direction.

`gcn_norm` is not told of the flow, and always counts the edges that end in a node.
"""

import torch
from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5149",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.1"})],
    workaround="Keep the default flow, and flip `edge_index`.",
    apis=["torch_geometric.nn.GCNConv"],
    confirmed={"torch-geometric": "2.0.2"},
    fix="pyg-team/pytorch_geometric#5149, in 2.1.0",
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.GCNConv",
            "flow == 'target_to_source' and normalize != False",
            data="the graph is directed",
        )
    ],
)

STAR = Graph(4, [(1, 0), (2, 0), (3, 0)], x=[[4], [2], [2], [2]])


def check(conv, graph, cell, flipped):
    data, graph = on_pyg.loaded(graph, cell)
    a = torch.tensor([[graph.edges.count((u, v)) + (u == v) for u in graph.nodes] for v in graph.nodes]).double()
    right = a / (a.sum(1, keepdim=True) * a.sum(1)).sqrt() @ torch.tensor(graph.x).double()[:, :1]
    edges = data.edge_index.flip(0) if flipped else data.edge_index
    assert_close(on_pyg.with_unit_weights(conv, cell)(data.x[:, :1], edges), right, cell, scale=4)


def has_no_loops(graph):
    return all(u != v for u, v in graph.edges)


@BUG.xfail
def test_reported(cell):
    check(GCNConv(1, 1, flow="target_to_source"), STAR, cell, flipped=True)


@BUG.xfail(when=lambda graph: graph.in_degrees != graph.out_degrees)
@given_graphs(STAR, where=has_no_loops)
def test_any_graph(cell, graph):
    check(GCNConv(1, 1, flow="target_to_source"), graph, cell, flipped=True)


@given_graphs(STAR, where=has_no_loops)
def test_workaround(cell, graph):
    check(GCNConv(1, 1), graph, cell, flipped=False)

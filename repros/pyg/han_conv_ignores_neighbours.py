"""`HANConv` never reads a neighbour's features: each node gets its own back.

Its `message` weighs the features of the destination, and the weights of a node's edges add up to 1.
"""

from statistics import mean

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#4753",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0.3,<2.1"})],
    workaround="For a node type with one relation, `GATConv` and a ReLU compute the same.",
    apis=["torch_geometric.nn.HANConv"],
    fix="pyg-team/pytorch_geometric#4753, in 2.1.0",
    confirmed={"torch-geometric": "2.0.3 2.0.4"},
    clean={"torch-geometric": "2.1.0.post1 2.2.0 2.3.1 2.6.1"},
    severity="high",
    triggers=[Trigger("torch_geometric.nn.HANConv")],
)

RELATION = ("paper", "cites", "paper")
REPORTED = Graph(2, [(0, 1)], x=[[3], [5]])


def check(layer, graph, cell):
    """With no attention weights, that is the ReLU of the neighbours' mean."""
    out = on_pyg.per_node(lambda data: layer(data.x[:, :1], data.edge_index), graph, cell)
    assert_close(out, [[max(row[0], 0)] for row in graph.reduced(mean)], cell)


def han(cell):
    conv = on_pyg.with_unit_weights(nn.HANConv(1, 1, metadata=(["paper"], [RELATION])), cell)
    return lambda x, edge_index: conv({"paper": x}, {RELATION: edge_index})["paper"]


@BUG.xfail
def test_reported(cell):
    check(han(cell), REPORTED, cell)


@BUG.xfail(when=lambda graph: any(graph.x[u][0] != graph.x[v][0] for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(han(cell), graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    conv = on_pyg.with_unit_weights(nn.GATConv(1, 1, add_self_loops=False), cell)
    check(lambda x, edge_index: conv(x, edge_index).relu(), graph, cell)

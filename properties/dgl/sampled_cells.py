"""With all neighbours sampled, DGL's loader gives what the whole graph gives.

Every sampled cell of a DGL report rests on this, so it is held to sums worked out in plain Python.
"""

import dgl.function as fn

from gnnrepro.harness import assert_close, given_graphs, given_hetero_graphs, needs, on_dgl


def ends_and_weight(g, relation=None):
    source, _, destination = relation or g.canonical_etypes[0]
    u, v = g.edges(etype=relation)
    ends = g.srcnodes[source].data["x"][u, 0] + 2 * g.dstnodes[destination].data["x"][v, 1]
    return ends * g.edges[relation].data["w"] if relation else ends * g.edata["w"]


@given_graphs(where=lambda graph: graph.edges)
def test_node_rows_and_gradient(cell, graph):
    x = cell.tensor(graph.x, requires_grad=True)
    out = on_dgl.update_all(lambda edges: {"m": edges.src["x"]}, fn.sum("m", "out"), graph, cell, x=x)
    out.sum().backward()
    assert_close(out, graph.reduced(sum), cell)
    assert_close(x.grad[:, 0], graph.out_degrees, cell, "the gradient")


@needs("dgl.dataloading")
@given_graphs()
def test_edge_rows(cell, graph):
    right = [(graph.x[u][0] + 2 * graph.x[v][1]) * w for (u, v), w in zip(graph.edges, graph.w)]
    assert_close(on_dgl.per_edge(ends_and_weight, graph, cell), right, cell)


@needs("dgl.dataloading")
@given_hetero_graphs()
def test_edge_rows_by_relation(cell, graph):
    got = on_dgl.per_edge(lambda g: {key: ends_and_weight(g, key) for key in graph.edges}, graph, cell)
    right = {
        key: [(graph.x[key[0]][u][0] + 2 * graph.x[key[2]][v][1]) * w for (u, v), w in zip(pairs, graph.w[key])]
        for key, pairs in graph.edges.items()
    }
    assert_close(got, right, cell)

"""With all neighbours sampled, PyG's NeighborLoader gives what the whole graph gives.

Every sampled cell of a PyG or torch report rests on this, so it is held to sums worked out in plain Python.
"""

import torch
import torch_geometric  # noqa: F401 (the full cells build PyG data too)

from gnnrepro.harness import assert_close, given_graphs, given_hetero_graphs, on_pyg


def neighbour_sums(x_source, x_destination, edge_index):
    return torch.zeros_like(x_destination).index_add(0, edge_index[1], x_source[edge_index[0]])


@given_graphs()
def test_node_rows_and_gradient(cell, graph):
    x = cell.tensor(graph.x, requires_grad=True)
    out = on_pyg.per_node(lambda data: neighbour_sums(data.x, data.x, data.edge_index), graph, cell, x)
    (out.sum() + x.sum()).backward()
    assert_close(out, graph.reduced(sum), cell)
    assert_close(x.grad[:, 0] - 1, graph.out_degrees, cell, "the gradient")


@given_graphs()
def test_edge_rows(cell, graph):
    def ends_and_weight(data):
        return (data.x[data.edge_index[0], 0] + 2 * data.x[data.edge_index[1], 1]) * data.w

    right = [(graph.x[u][0] + 2 * graph.x[v][1]) * w for (u, v), w in zip(graph.edges, graph.w)]
    assert_close(on_pyg.per_edge(ends_and_weight, graph, cell), right, cell)


@given_hetero_graphs()
def test_node_rows_by_type(cell, graph):
    def layer(data):
        sums = [(key[2], neighbour_sums(data[key[0]].x, data[key[2]].x, data[key].edge_index)) for key in graph.edges]
        return {kind: sum(rows for end, rows in sums if end == kind) for kind, _ in sums}

    assert_close(on_pyg.per_node(layer, graph, cell), graph.reduced(sum), cell)

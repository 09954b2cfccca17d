"""PyG's utilities, transforms and loaders give the same answer for a sparse matrix as for `edge_index`."""

import torch
from torch_geometric import loader, transforms, utils
from torch_geometric.data import Batch, Data

from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, needs, on_pyg, only
from properties.pyg._edge_lists import either
from properties.pyg._loaded import CROWDED, chunks, edges_among, require, seeds_of, within_hops


def simple(graph):
    """With a ring, so that it has edges, and more of them than nodes."""
    count = graph.num_nodes + 2
    return Graph(count, list(dict.fromkeys([*graph.edges, (0, 0), *((u, (u + 1) % count) for u in range(count))])))


def matrix_of(graph, cell, values=None):
    """Destinations by sources."""
    rows = [[0] * graph.num_nodes for _ in graph.nodes]
    for (u, v), value in zip(graph.edges, values or graph.w):
        rows[v][u] += value
    return cell.tensor(rows)


def adj_t(graph, cell, values=None):
    require("torch-sparse")
    from torch_sparse import SparseTensor

    return SparseTensor.from_dense(matrix_of(graph, cell, values))


@needs("torch_geometric.utils.to_torch_sparse_tensor")
@only(fp32="The table for torch holds its sparse products to each precision.", full="It takes the whole graph.")
@given_graphs(CROWDED)
def test_torch_layouts(cell, graph):
    either("torch>=2.1")  # Until then CSC had no product.
    graph = simple(graph)
    index, w, x = on_pyg.edge_index(graph, cell.device), cell.tensor(graph.w), cell.tensor(graph.x)
    messages = [[value * weight for value in graph.x[u]] for u, weight in zip(graph.src, graph.w)]
    for layout in (torch.sparse_coo, torch.sparse_csr, torch.sparse_csc):
        for size in (None, graph.num_nodes):
            matrix = utils.to_torch_sparse_tensor(index.flip(0), w, size, layout=layout)
            assert_equal(matrix.to_dense(), matrix_of(graph, cell), f"{layout} of size {size}")
        for name, reduce in (("sum", sum), ("mean", lambda values: sum(values) / len(values))):
            assert_close(utils.spmm(matrix, x, name), graph.reduced(reduce, messages), cell, f"the {name} by {layout}")
    for layout in (torch.sparse_coo, torch.sparse_csr):
        data = transforms.ToSparseTensor(layout=layout)(Data(x, index, edge_weight=w))
        got = [data.adj_t.to_dense(), data.adj_t.layout == layout, "edge_index" in data, data.num_edges]
        assert_equal(got, [matrix_of(graph, cell), True, False, len(graph.edges)], f"ToSparseTensor to {layout}")


@needs("torch_geometric.utils.to_torch_sparse_tensor")
@only(fp32="It takes only ids.", full="It takes the whole graph.")
def test_sides_are_inferred(cell):
    either("torch-geometric>=2.5")  # Until then both or neither had to be given.
    for layout in (torch.sparse_coo, torch.sparse_csr, torch.sparse_csc):
        matrix = utils.to_torch_sparse_tensor(cell.ids([[1], [2]]), size=(None, None), layout=layout)
        assert_equal(matrix.to_dense(), [[0, 0, 0], [0, 0, 1]], str(layout))


@needs("torch_geometric.utils.spmm", "torch_geometric.utils.assortativity", "torch_geometric.utils.to_edge_index")
@only(fp32="The entries of these hold them to each precision.", full="It takes the whole graph.")
@given_graphs(CROWDED)
def test_utilities_and_batches(cell, graph):
    graph = simple(graph)
    matrix, right, x = adj_t(graph, cell), matrix_of(graph, cell), cell.tensor(graph.x)
    assert_close(utils.spmm(matrix, x), right @ x, cell, "spmm")
    index, values = utils.to_edge_index(matrix)
    assert_equal([index, values], [right.nonzero().t(), right[right != 0]], "to_edge_index")
    alike = sum(u % 2 == v % 2 for u, v in graph.edges) / len(graph.edges)
    assert_close(utils.homophily(matrix, cell.ids(graph.nodes) % 2), alike, cell, "homophily")
    scale = right.sum(1).rsqrt()
    normalized = transforms.GCNNorm(add_self_loops=False)(Data(x, adj_t=matrix)).adj_t.to_dense()
    assert_close(normalized, scale[:, None] * right * scale, cell, "GCNNorm")
    batch = Batch.from_data_list([Data(x, adj_t=matrix), Data(x, adj_t=matrix.t())])
    got = [batch.adj_t.to_dense(), batch[1].adj_t.to_dense(), batch.num_edges]
    assert_equal(got, [torch.block_diag(right, right.t()), right.t(), 2 * len(graph.edges)], "a batch")


@needs("torch_geometric.utils.trim_to_layer")
@only(fp32="Values are only dropped.", full="It takes a batch that is given.")
def test_trimming(cell):
    either("torch-geometric>=2.4")  # Until then it took only `edge_index`.
    graph = Graph(6, [(1, 0), (2, 0), (3, 1), (2, 1), (4, 2), (5, 3), (0, 4)])
    nodes, edges = [1, 2, 2, 1], [2, 3, 2]
    x, matrix = cell.tensor(graph.x), adj_t(graph, cell)
    for layer, (count, kept) in enumerate([(5, 5), (3, 2)], 1):
        x, matrix, _ = utils.trim_to_layer(layer, nodes, edges, x, matrix)
        assert_equal([x, matrix.to_dense()], [graph.x[:count], matrix_of(Graph(count, graph.edges[:kept]), cell)])


def assert_numbered(matrix, nodes, graph, edges):
    """The matrix holds these edges, each with its id plus 1."""
    row, col, value = matrix.coo()
    found = sorted(zip((value - 1).tolist(), nodes[col].tolist(), nodes[row].tolist()))
    assert_equal(found, [(edge, *graph.edges[edge]) for edge in edges], "the ids and ends of the edges")


@needs("torch_geometric.loader.NodeLoader")
@only(cpu="PyG samples on the CPU.", fp32="Ids are compared.", sampled="It checks a loader.")
@given_graphs(CROWDED)
def test_loaders(cell, graph):
    graph = simple(graph)
    matrix = adj_t(graph, cell, range(1, len(graph.edges) + 1))
    data, mask = Data(adj_t=matrix, x=cell.ids(graph.nodes)), cell.ids(graph.nodes) % 4 != 1
    seeds = sorted(seeds_of(graph.num_nodes))
    batches = on_pyg.sample(loader.NeighborLoader(data, [-1, -1], input_nodes=mask, batch_size=3))
    old = loader.NeighborSampler(matrix, [-1], mask, batch_size=3)
    for own, batch, (_, nodes, layer) in zip(chunks(seeds, 3), batches, old):
        assert_numbered(batch.adj_t, batch.x, graph, within_hops(graph, own, 2)[1])
        assert_numbered(layer.adj_t, nodes, graph, within_hops(graph, own, 1)[1])
    for seed, batch in zip(seeds, loader.ShaDowKHopSampler(data, 1, 20, mask)):
        assert_numbered(batch.adj_t, batch.x, graph, edges_among(graph, within_hops(graph, [seed], 1)[0]))

"""What PyG's random utilities and transforms promise, whatever they draw."""

import torch
from torch_geometric import transforms, utils
from torch_geometric.data import Data

from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, named_graph, needs, on_pyg, only
from properties.pyg._edge_lists import either

SPARSE = named_graph("sparse")
DRAWS = 4000


def pairs(index):
    return [(u, v) for u, v in index.t().tolist()]


def undirected(graph):
    return Graph(graph.num_nodes, sorted({pair for u, v in graph.edges for pair in ((u, v), (v, u)) if u != v}))


def assert_share(kept, right, what):
    """Of thousands of draws. The margin is more than six standard deviations."""
    share = float(kept.double().mean())
    assert_equal(abs(share - right) < 0.06, True, f"whether {what}, {share:.3f}, is near {right}")


def assert_negative(found, graph, destinations, most, loops=False):
    allowed = {(u, v) for u in graph.nodes for v in range(destinations) if loops or u != v} - set(graph.edges)
    assert_equal(sorted(set(found) - allowed), [], "negatives that are edges, loops or outside the graph")
    assert_equal(
        [len(set(found)), len(found) <= most], [len(found), True], "distinct negatives, and whether few enough"
    )
    if graph.num_nodes >= SPARSE.num_nodes:  # In a crowded graph the count is approximate.
        assert_equal(len(found), most, "the number of negatives")


@only(fp32="Ids are drawn.", full="It takes the whole graph.")
@given_graphs(SPARSE, where=lambda graph: graph.edges)
def test_negative_sampling(cell, graph):
    either("torch-geometric>=2.0.2")  # Until then a self loop counted as a negative.
    if graph.num_nodes < SPARSE.num_nodes:
        either("torch-geometric>=2.3")  # PyG 2.0 refuses a graph that looks full.
    index, count, both = on_pyg.edge_index(graph, cell.device), graph.num_nodes, undirected(graph)
    for method in ("sparse", "dense"):
        assert_negative(pairs(utils.negative_sampling(index, count, method=method)), graph, count, len(graph.edges))
        found = pairs(utils.negative_sampling(index, (count, count + 2), 50, method))
        assert_negative(found, graph, count + 2, 50, loops=True)
        found = pairs(utils.negative_sampling(on_pyg.edge_index(both, cell.device), count, 50, method, True))
        assert_negative(found, both, count, 50)
        assert_equal(sorted(found), sorted((v, u) for u, v in found), "undirected negatives, reversed")
    # Asked for more than there are, it gives them all.
    every = [(u, v) for u in both.nodes for v in both.nodes if u != v and (u, v) not in both.edges]
    for force in (False, True):
        found = utils.negative_sampling(on_pyg.edge_index(both, cell.device), count, 4 * count * count, "sparse", force)
        assert_equal(sorted(pairs(found)), every, "all negatives")


@only(fp32="Ids are drawn.", full="It takes the whole graph.")
@given_graphs(SPARSE, where=lambda graph: graph.edges)
def test_batched_and_structured_negatives(cell, graph):
    either("torch-geometric>=2.0.2")  # Until then a self loop counted as a negative.
    if graph.num_nodes < SPARSE.num_nodes:
        either("torch-geometric>=2.3")  # PyG 2.0 refuses a graph that looks full.
    index, count = on_pyg.edge_index(graph, cell.device), graph.num_nodes
    both = torch.cat([on_pyg.edge_index(SPARSE, cell.device), index + 30], 1)
    found = pairs(utils.batched_negative_sampling(both, cell.ids([0] * 30 + [1] * count), 20))
    assert_negative([(u, v) for u, v in found if u < 30], SPARSE, 30, 20)
    assert_negative([(u - 30, v - 30) for u, v in found if u >= 30], graph, count, 20)
    for loops in (True, False):
        taken = [{v for u, v in graph.edges if u == node} | (set() if loops else {node}) for node in graph.nodes]
        feasible = all(len(ends) < count for ends in taken)
        assert_equal(utils.structured_negative_sampling_feasible(index, count, loops), feasible, "whether feasible")
        if feasible:
            sources, positives, negatives = utils.structured_negative_sampling(index, count, loops)
            assert_equal([sources, positives], [graph.src, graph.dst], "the positive edges")
            wrong = [(u, v) for u, v in zip(graph.src, negatives.tolist()) if v in taken[u] or v not in graph.nodes]
            assert_equal(wrong, [], "negatives that are edges")


@needs("torch_geometric.utils.dropout_edge", "torch_geometric.utils.add_random_edge")
@only(fp32="Ids are drawn.", full="It takes the whole graph.")
@given_graphs(SPARSE)
def test_edges_dropped_and_added(cell, graph):
    index, count, both = on_pyg.edge_index(graph, cell.device), graph.num_nodes, undirected(graph)
    kept, mask = utils.dropout_edge(index, 0.4)
    assert_equal(kept, index[:, mask], "the edges that dropout_edge keeps")
    kept, edge_mask, node_mask = utils.dropout_node(index, 0.4, count)
    assert_equal([kept, edge_mask], [index[:, edge_mask], node_mask[index].all(0)], "what dropout_node keeps")
    kept, ids = utils.dropout_edge(on_pyg.edge_index(both, cell.device), 0.4, force_undirected=True)
    assert_equal(sorted(pairs(kept)), sorted({(v, u) for u, v in pairs(kept)}), "undirected edges, reversed")
    assert_equal([sorted(pair) for pair in pairs(kept)], [sorted(both.edges[at]) for at in ids.view(-1)], "their ids")
    kept, values = utils.dropout_adj(index, cell.ids(range(len(graph.edges))), 0.4)
    assert_equal(kept, index[:, values], "the edges that dropout_adj keeps")
    for change in (utils.dropout_edge, utils.dropout_node, utils.dropout_adj, utils.add_random_edge):
        assert_equal(
            [change(index, p=0.5, training=False)[0], change(index, p=0.0)[0]], [index, index], change.__name__
        )


@only(fp32="Ids are drawn.", full="It takes the whole graph.")
@given_graphs(SPARSE, where=lambda graph: len(graph.edges) > 1)
def test_add_random_edge(cell, graph):
    either("torch-geometric>=2.4")  # Until then it did not promise new edges.
    every, added = utils.add_random_edge(on_pyg.edge_index(graph, cell.device), 0.4, num_nodes=graph.num_nodes)
    assert_equal(pairs(every), graph.edges + pairs(added), "the old edges and the new")
    assert_negative(pairs(added), graph, graph.num_nodes, round(0.4 * len(graph.edges)))


@needs("torch_geometric.utils.mask_feature", "torch_geometric.utils.dropout_edge")
@only(fp32="Draws are counted.", full="It takes the whole graph.")
def test_probabilities(cell):
    index = torch.stack([cell.ids(range(DRAWS)), cell.ids(range(1, DRAWS + 1))])
    assert_share(utils.dropout_edge(index, 0.2)[1], 0.8, "the share of edges kept")
    assert_share(utils.dropout_node(index, 0.2)[2], 0.8, "the share of nodes kept")
    assert_share(utils.index_to_mask(utils.dropout_adj(index, p=0.2)[0][0], DRAWS), 0.8, "dropout_adj's share")
    x = cell.tensor([[1, 2]] * DRAWS)
    for mode, rows, shape in (("row", x, [DRAWS, 1]), ("col", x.t(), [1, DRAWS]), ("all", x, [DRAWS, 2])):
        out, mask = utils.mask_feature(rows, 0.2, mode, fill_value=-3.0)
        assert_equal([list(mask.shape), out], [shape, rows * mask - 3 * ~mask], f"masking by {mode}")
        assert_share(mask, 0.8, f"the share kept by {mode}")
    assert_equal(utils.mask_feature(x, training=False)[0], x, "features outside training")
    negatives = utils.negative_sampling(index, num_neg_samples=DRAWS)
    assert_share(negatives < DRAWS // 2, 0.5, "the share of negatives among the first half of the nodes")


@needs("torch_geometric.utils.shuffle_node")
@only(fp32="Rows are only moved.", full="It takes the whole graph.")
def test_shuffle_node(cell):
    x, batch = cell.tensor([[node] for node in range(40)]), cell.ids([0] * 25 + [1] * 15)
    for groups in (None, batch):
        out, order = utils.shuffle_node(x, groups)
        assert_equal([out[:, 0], order.sort()[0], order.tolist() == list(range(40))], [order, range(40), False])
    assert_equal(batch[order], batch, "the graph of each node")
    assert_equal(utils.shuffle_node(x, training=False), [x, range(40)], "nodes outside training")


@needs("torch_geometric.transforms.RandomJitter")
@only(fp32="It prepares data, before any cast.", full="It takes the whole graph.")
def test_random_positions(cell):
    noise = transforms.RandomJitter([1, 3])(Data(pos=cell.tensor([[10, 20]] * DRAWS))).pos - cell.tensor([10, 20])
    assert_equal([noise.min(0)[0].round(), noise.max(0)[0].round()], [[-1, -3], [1, 3]], "the range of the jitter")
    shear = transforms.RandomShear(0.25)(Data(pos=cell.tensor(torch.eye(20).tolist()))).pos
    assert_close(shear.diag(), [1] * 20, cell, "the diagonal of a shear")
    rest = (shear - shear.diag().diag()) * 4
    assert_equal([rest.min().round(), rest.max().round()], [-1, 1], "the range of a shear")
    ids = cell.ids(range(10))
    points = transforms.FixedPoints(6, replace=False)(Data(pos=cell.tensor([[n] for n in range(10)]), y=ids))
    assert_equal([points.pos[:, 0], len(set(points.y.tolist()))], [points.y, 6], "the points kept")


@only(cpu="They make graphs on the CPU.", fp32="Draws are counted.", full="It makes a whole graph.")
def test_random_graphs(cell):
    def matrix(index):
        return utils.to_dense_adj(index, max_num_nodes=100)[0]

    blocks = matrix(utils.stochastic_blockmodel_graph([60, 40], [[1.0, 0.3], [0.3, 0.0]]))
    assert_equal([blocks[:60, :60].sum(), blocks[60:, 60:].sum()], [60 * 59, 0], "the edges within each block")
    assert_share(blocks[:60, 60:], 0.3, "the share of edges between blocks")
    for directed in (False, True):
        found = matrix(utils.erdos_renyi_graph(100, 0.3, directed))
        assert_equal([found.diag().sum(), found.max(), torch.equal(found, found.t())], [0, 1, not directed])
        assert_share(found, 0.297, "the share of edges")


@needs("torch_geometric.utils.dropout_edge")
@only(fp32="Ids are drawn.", full="It takes the whole graph.")
def test_two_sided_and_undirected(cell):
    index, batch = cell.ids([[0, 1, 2], [1, 0, 3]]), (cell.ids([0, 0, 1]), cell.ids([0, 0, 0, 1, 1]))
    right = [(0, 0), (0, 2), (1, 1), (1, 2), (2, 4)]
    assert_equal(sorted(pairs(utils.batched_negative_sampling(index, batch, 50))), right, "all negatives of each graph")
    index = on_pyg.edge_index(undirected(SPARSE), cell.device)
    kept, values = utils.dropout_adj(index, index.sum(0), force_undirected=True)
    assert_equal([sorted(pairs(kept)), values], [sorted(set(pairs(kept.flip(0)))), kept.sum(0)], "undirected edges")

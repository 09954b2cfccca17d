"""What `Data`, `HeteroData`, `TemporalData` and datasets infer, copy and select."""

import torch
import torch_geometric
from torch_geometric import data as pyg_data
from torch_geometric import loader, utils

from gnnrepro.harness import Graph, assert_equal, given_graphs, given_hetero_graphs, meets, needs, on_pyg, only
from properties.pyg._edge_lists import either
from properties.pyg._loaded import CROWDED, assert_holds, numbered, within_hops

RELATION = ("a", "s", "b")


@needs("torch_geometric.data.Data.concat", "torch_geometric.data.Data.generate_ids")
@only(fp32="Values are only moved.", full="It takes the whole graph.")
@given_graphs(CROWDED, where=lambda graph: len(graph.edges) not in (0, graph.num_nodes))
def test_counts_and_copies(cell, graph):
    x, index, w = cell.tensor(graph.x), on_pyg.edge_index(graph, cell.device), cell.tensor(graph.w)
    nodes = [{"pos": x}, {"node_rank": x}, {"x": x.cpu().numpy()}, {"edge_index": index}]
    right = [graph.num_nodes] * 3 + [max(graph.src + graph.dst) + 1]
    assert_equal([pyg_data.Data(**given).num_nodes for given in nodes], right, "the nodes, as inferred")
    assert_equal(pyg_data.Data(edge_rank=w).num_edges, len(graph.edges), "the edges, as inferred")
    data = pyg_data.Data(x, index, w, node_type=cell.ids([2] * graph.num_nodes), face=cell.ids([[0] * 40] * 3))
    got = [data.num_features, data.num_edge_features, data.num_node_types, data.num_edge_types, data.num_faces]
    assert_equal(got, [2, 1, 3, 1, 40], "widths and counts")
    got = [sorted(data.node_attrs()), sorted(data.edge_attrs()), data.validate()]
    assert_equal(got, [["node_type", "x"], ["edge_attr", "edge_index"], True], "the kinds of attribute")
    twice, copy = data.concat(data), data.clone()
    assert_equal([twice.x, twice.edge_index], [graph.x * 2, [graph.src * 2, graph.dst * 2]], "concat")
    copy.x.add_(1)
    copy.apply(lambda values: 2 * values, "edge_attr").generate_ids()
    assert_equal(
        [data.x, copy.x - 1, data.edge_attr, copy.edge_attr / 2], [graph.x, graph.x, graph.w, graph.w], "clone"
    )
    assert_equal([copy.n_id, copy.e_id], [graph.nodes, range(len(graph.edges))], "generate_ids")


@needs("torch_geometric.data.HeteroData.rename", "torch_geometric.data.Data.concat")
@only(fp32="Values are only moved.", full="It takes the whole graph.")
@meets("hetero_subgraph_on_cuda")
@given_hetero_graphs()
def test_between_types_and_one_graph(cell, graph):
    data, start = on_pyg.whole(graph, cell), {"a": 0, "b": graph.num_nodes["a"]}
    data["a"].x, data[RELATION].edge_label_index = data["a"].x[:, :1], cell.ids([[0], [0]])
    out = data.to_homogeneous()
    edges = [(u + start[key[0]], v + start[key[2]]) for key, pairs in graph.edges.items() for u, v in pairs]
    right = [[[row[0], 0] for row in graph.x["a"]] + graph.x["b"], edges, [[0], [start["b"]]]]
    assert_equal([out.x, out.edge_index.t(), out.edge_label_index], right, "padded features, edges and links")
    plain = pyg_data.Data(edge_index=out.edge_index, num_nodes=out.num_nodes)
    if all(graph.edges.values()):  # A relation without edges leaves no trace from which to name it.
        back = plain.to_heterogeneous(out.node_type, out.edge_type, ["a", "b"])
        right = {(key[0], str(place), key[2]): pairs for place, (key, pairs) in enumerate(graph.edges.items())}
        assert_equal({key: back[key].edge_index.t() for key in back.edge_types}, right, "relations, as inferred")
        assert_equal(back.num_nodes_dict, graph.num_nodes, "the nodes of each type")
    part = on_pyg.whole(graph, cell).subgraph({"b": cell.ids(range(graph.num_nodes["b"])) == 0})
    assert_equal([part["b"].num_nodes, data["s"].w, data["a", "b"].w], [1, graph.w[RELATION], graph.w[RELATION]])
    renamed = on_pyg.whole(graph, cell).rename("b", "c")
    assert_equal([renamed["c"].x, renamed["a", "s", "c"].w], [graph.x["b"], graph.w[RELATION]], "rename")
    either("networkx.MultiDiGraph")
    found = utils.to_networkx(on_pyg.whole(graph, cell), edge_attrs=["w"], to_multi=True)
    right = sorted((*ends, w) for ends, w in zip(edges, [w for values in graph.w.values() for w in values]))
    assert_equal(sorted(found.edges(data="w")), right, "to_networkx")


@needs("torch_geometric.Index")
@only(fp32="Ids are only moved.", full="Whole graphs are batched.")
@given_graphs(CROWDED)
def test_batch_of_sorted_indices(cell, graph):
    count, edges = graph.num_nodes, sorted(graph.edges)
    plain = on_pyg.edge_index(Graph(count, edges), cell.device)
    index = torch_geometric.EdgeIndex(plain, sparse_size=(count, count), sort_order="row")
    part = pyg_data.Data(edge_index=index, num_nodes=count, own_batch=cell.ids([0, 2]))
    batch = pyg_data.Batch.from_data_list([part, part])
    joined, second = batch.edge_index.validate(), batch[1].edge_index.validate()
    right = [edges + [(u + count, v + count) for u, v in edges], [2 * count] * 2, True, [0, 2, 3, 5]]
    assert_equal([joined.as_tensor().t(), joined.sparse_size(), joined.is_sorted_by_row, batch.own_batch], right)
    assert_equal([second.as_tensor(), second.sparse_size(), second.is_sorted_by_row], [plain, [count] * 2, True])


@only(cpu="Datasets live on the CPU.", fp32="Ids are compared.", full="Whole graphs are selected.")
def test_dataset_selection(cell):
    either("torch-geometric>=2.4")  # Until then a slice took no fractions.
    dataset = pyg_data.InMemoryDataset()
    parts = [pyg_data.Data(x=torch.ones(1 + place, 2), y=cell.ids([place])) for place in range(10)]
    dataset.data, dataset.slices = dataset.collate(parts)

    def labels(found):
        return [int(part.y) for part in found]

    mask = cell.ids(range(10)) % 4 == 1
    for picks in (slice(1, None, 4), mask, mask.numpy(), cell.ids([1, 5, 9]), cell.ids([1, 5, 9]).numpy()):
        assert_equal([labels(dataset[picks]), dataset[picks].y], [[1, 5, 9]] * 2, f"the selection {picks}")
        assert_equal(labels(pyg_data.Batch.from_data_list(parts)[picks]), [1, 5, 9], f"the same of a batch, {picks}")
    assert_equal([labels(dataset[0.2:0.5]), labels(dataset[2:][1:3].copy()), dataset[-1].y], [[2, 3, 4], [3, 4], [9]])
    shuffled, order = dataset.shuffle(return_perm=True)
    assert_equal([labels(shuffled), order.sort()[0], labels(dataset)], [order, range(10), range(10)], "shuffle")
    assert_equal([dataset.num_classes, dataset.num_features], [10, 2], "classes and features")


@needs("torch_geometric.loader.TemporalDataLoader(neg_sampling_ratio)")
@only(cpu="Loaders collate on the CPU.", fp32="Ids are compared.", full="Events are only split.")
def test_events(cell):
    times = cell.ids(range(15))
    data = pyg_data.TemporalData(cell.ids(CROWDED.src), cell.ids(CROWDED.dst), times, cell.tensor(CROWDED.w))
    parts = data.train_val_test_split(val_ratio=0.2, test_ratio=0.3)
    assert_equal([part.t for part in parts], [range(8), range(8, 10), range(10, 15)], "the split by time")
    batches = list(loader.TemporalDataLoader(data, batch_size=4, neg_sampling_ratio=2.0))
    assert_equal(torch.cat([batch.t for batch in batches]), times, "the order of events")
    for batch in batches:
        right = [data.src[batch.t], data.dst[batch.t], data.msg[batch.t], 2 * len(batch.t)]
        assert_equal([batch.src, batch.dst, batch.msg, len(batch.neg_dst)], right, "a batch's events")
        assert_equal(batch.n_id, torch.cat([batch.src, batch.dst, batch.neg_dst]).unique(), "a batch's nodes")


@only(cpu="Workers run on the CPU.", fp32="Ids are compared.", sampled="It checks a loader.")
def test_loaders_with_a_worker(cell):
    """In a worker, batches are written into shared memory."""
    either("torch-geometric>=2.3")  # Until then `NeighborLoader` could not filter there.
    data = numbered(CROWDED)
    (batch,) = loader.DataLoader([data, data], batch_size=2, num_workers=1)
    right = [CROWDED.nodes * 2, CROWDED.edges + [(u + 9, v + 9) for u, v in CROWDED.edges]]
    assert_equal([batch.node, batch.edge_index.t()], right, "the batch of graphs")
    for there in (True, False):
        batches = on_pyg.sample(loader.NeighborLoader(data, [-1], batch_size=5, num_workers=1, filter_per_worker=there))
        for batch, seeds in zip(batches, (range(5), range(5, 9))):
            assert_holds(batch, CROWDED, *within_hops(CROWDED, seeds, 1))

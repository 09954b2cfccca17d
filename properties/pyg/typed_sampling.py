"""The options of PyG's neighbour loaders on a heterogeneous graph."""

from torch_geometric import loader

from gnnrepro.harness import HeteroGraph, assert_equal, meets, needs, on_pyg, only
from properties.pyg._loaded import assert_true_edges, numbered, require

THERE, BACK, WITHIN = ("a", "s", "b"), ("b", "rev_s", "a"), ("b", "t", "b")
PAIRS = [(2, 1), (0, 1), (3, 0), (1, 1), (0, 2)]
GRAPH = HeteroGraph({"a": 4, "b": 3}, {THERE: PAIRS, BACK: [(v, u) for u, v in PAIRS], WITHIN: [(2, 1), (0, 2)]})


def ends(batch, key, name="edge_index"):
    return list(zip(*(batch[kind].node[ids].tolist() for kind, ids in zip(key[::2], batch[key][name]))))


@needs("torch_geometric.loader.NeighborLoader(subgraph_type)")
@only(cpu="PyG samples on the CPU.", fp32="Ids are compared.", sampled="It checks a loader.")
def test_subgraph_types(cell):
    require("torch-sparse")
    rights = {"bidirectional": [(1, 2), (2, 1)], "induced": [(2, 1)]}
    for kind, within in rights.items():
        (batch,) = on_pyg.sample(loader.NeighborLoader(numbered(GRAPH), [-1], ("b", cell.ids([1])), subgraph_type=kind))
        there = [(0, 1), *([(0, 2)] if kind == "induced" else []), (1, 1), (2, 1)]
        right = [there, sorted((v, u) for u, v in there), within]
        assert_equal([sorted(ends(batch, key)) for key in GRAPH.edges], right, f"the {kind} edges")


@meets("neighbor_loader_pyg_lib_mismatch")
@needs("torch_geometric.loader.NeighborLoader(weight_attr)")
@only(cpu="PyG samples on the CPU.", fp32="Ids are compared.", sampled="It checks a loader.")
def test_times_and_weights(cell):
    require("pyg-lib")
    data = numbered(GRAPH)
    data["a"].time, data["b"].time = cell.ids([5, 1, 3, 0]), cell.ids([0, 4, 2])
    for store in data.edge_stores:
        store.edge_time, store.edge_weight = 5 - store.edge_id, (store.edge_id % 3 == 1).float()
    for fan_out, options, right in (
        (-1, {"time_attr": "time"}, [0, 3]),
        (1, {"time_attr": "time", "temporal_strategy": "last"}, [0]),
        (-1, {"time_attr": "edge_time", "input_time": cell.ids([4])}, [1, 3]),
        (1, {"weight_attr": "edge_weight"}, [1]),
    ):
        (batch,) = loader.NeighborLoader(data, [fan_out], ("b", cell.ids([1])), **options)
        assert_true_edges(batch, GRAPH)
        assert_equal(sorted(batch[THERE].edge_id.tolist()), right, f"the edges with {options}")

    for key in (THERE, WITHIN):
        links, times = GRAPH.edges[key][:2], cell.ids([3, 2])
        options = {"edge_label_index": (key, cell.ids(links).t()), "edge_label_time": times, "time_attr": "time"}
        (batch,) = loader.LinkNeighborLoader(data, [-1], batch_size=2, neg_sampling_ratio=2.0, **options)
        assert_equal([ends(batch, key, "edge_label_index")[:2], batch[key].edge_label_time], [links, [3, 2] * 3])
        for kind, ids in zip(key[::2], batch[key].edge_label_index):
            assert_equal(batch[kind].batch[ids], [0, 1] * 3, "the subgraph of each end")
            assert_equal(batch[kind].time[ids[2:]] <= times.repeat(2), [True] * 4, "whether negatives exist in time")
        (batch,) = loader.LinkNeighborLoader(data, [-1], batch_size=2, neg_sampling=("triplet", 2), **options)
        source, destination = batch[key[0]], batch[key[2]]
        got = [source.node[source.src_index], destination.node[destination.dst_pos_index]]
        assert_equal([got, destination.batch[destination.dst_neg_index]], [list(zip(*links)), [[0, 0], [1, 1]]])

"""A batch holds its graphs side by side, and gives each of them back."""

import torch
from torch_geometric import data as pyg_data
from torch_geometric import loader

from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, given_hetero_graphs, needs, on_pyg, only
from gnnrepro.harness.graphs import HeteroGraph
from properties.pyg._edge_lists import either

OTHERS = [Graph(4, [(3, 0), (0, 1), (3, 2)]), Graph(2, [])]
TYPED = HeteroGraph({"a": 2, "b": 3}, {("a", "r", "a"): [(1, 0)], ("a", "s", "b"): [(1, 2), (0, 0)]})


def contents(data):
    """Sparse matrices aside, all that `data` holds."""
    return {str(store._key): dict(store.items()) for store in data.stores}


def furnished(graph, cell, place):
    data = on_pyg.whole(graph, cell)
    data.face, data.root_index = cell.ids([[0], [graph.num_nodes - 1], [0]]), cell.ids([graph.num_nodes - 1])
    data.y, data.count, data.name = cell.tensor([place]), place + 3, f"graph {place}"
    data.nested, data.listed = {"rows": data.x + 1}, [data.x + 2, data.w]
    return data


def starts(counts):
    return [sum(counts[:place]) for place in range(len(counts) + 1)]


def owners(counts):
    return [place for place, count in enumerate(counts) for _ in range(count)]


@only(fp32="Rows are only moved.", full="Whole graphs are batched.")
@given_graphs()
def test_batch(cell, graph):
    either("torch-geometric>=2.3")  # PyG 2.0 does not give nested attributes back.
    graphs = [OTHERS[0], graph, OTHERS[1], graph]
    parts = [furnished(each, cell, place) for place, each in enumerate(graphs)]
    batch = pyg_data.Batch.from_data_list(parts, follow_batch=["w"])
    sizes = [each.num_nodes for each in graphs]
    ptr = starts(sizes)
    right = {
        "x": [row for each in graphs for row in each.x],
        "w": [w for each in graphs for w in each.w],
        "batch": owners(sizes),
        "ptr": ptr,
        "w_batch": owners([len(each.edges) for each in graphs]),
        "face": [ptr[:-1], [end - 1 for end in ptr[1:]], ptr[:-1]],
        "root_index": [end - 1 for end in ptr[1:]],
        "y": [0, 1, 2, 3],
        "count": [3, 4, 5, 6],
        "name": [part.name for part in parts],
    }
    assert_equal({name: batch[name] for name in right}, right, "the batch")
    edges = [(u + start, v + start) for each, start in zip(graphs, ptr) for u, v in each.edges]
    assert_equal([batch.edge_index.t(), batch.num_nodes, batch.num_graphs], [edges, ptr[-1], 4], "the batch's graph")
    assert_equal([batch.nested["rows"] - 1, batch.listed[0] - 2], [right["x"]] * 2, "nested attributes")

    def given_back(found):
        return [{**contents(part)["None"], "count": int(part["count"])} for part in found]

    originals = given_back(furnished(each, cell, place) for place, each in enumerate(graphs))
    assert_equal(given_back(parts), originals, "the graphs after batching")
    assert_equal(given_back(batch.to_data_list()), originals, "to_data_list")
    assert_equal(given_back([batch[1], batch.get_example(2)]), originals[1:3], "get_example")
    mask = torch.tensor([False, True, False, True])
    for picks in (slice(1, None, 2), [1, 3], torch.tensor([1, 3]), mask):
        assert_equal(given_back(batch.index_select(picks)), originals[1::2], f"index_select({picks})")
    assert_equal("y" in pyg_data.Batch.from_data_list(parts, exclude_keys=["y"]), False, "an excluded key")


@only(fp32="Rows are only moved.", full="Whole graphs are batched.")
@given_hetero_graphs()
def test_batch_by_type(cell, graph):
    graphs = [HeteroGraph(TYPED.num_nodes, {key: TYPED.edges.get(key, []) for key in graph.edges}), graph, graph]
    parts = [on_pyg.whole(each, cell) for each in graphs]
    batch = pyg_data.Batch.from_data_list(parts)
    ptr = {kind: starts([each.num_nodes[kind] for each in graphs]) for kind in graph.num_nodes}
    for kind, store in zip(batch.node_types, batch.node_stores):
        right = [[row for each in graphs for row in each.x[kind]], owners([each.num_nodes[kind] for each in graphs])]
        assert_equal([store.x, store.batch, store.ptr], [*right, ptr[kind]], f"the nodes of {kind}")
    for key in graph.edges:
        offsets = zip(graphs, ptr[key[0]], ptr[key[2]])
        edges = [(u + source, v + destination) for each, source, destination in offsets for u, v in each.edges[key]]
        right = [edges, [w for each in graphs for w in each.w[key]]]
        assert_equal([batch[key].edge_index.t(), batch[key].w], right, f"the edges of {key}")
    assert_equal([contents(part) for part in batch.to_data_list()], [contents(part) for part in parts], "to_data_list")


class Pair(pyg_data.Data):
    """A bipartite graph with a row of its own, as PyG's guide to batching defines them."""

    def __inc__(self, key, value, *args, **kwargs):
        if key == "edge_index":
            return torch.tensor([[len(self.x)], [len(self.x) + 1]])
        return 10 if key == "code" else super().__inc__(key, value, *args, **kwargs)

    def __cat_dim__(self, key, value, *args, **kwargs):
        return {"row": None, "wide": 1}.get(key, super().__cat_dim__(key, value, *args, **kwargs))


@only(fp32="Rows are only moved.", full="Whole graphs are batched.")
@given_graphs()
def test_own_increments_and_dimensions(cell, graph):
    x, index = cell.tensor(graph.x), on_pyg.edge_index(graph, cell.device)
    parts = [Pair(x=x, edge_index=index, row=x[0] + place, wide=x.t(), code=cell.ids([1])) for place in range(3)]
    batch, count = pyg_data.Batch.from_data_list(parts), graph.num_nodes
    edges = [(u + place * count, v + place * (count + 1)) for place in range(3) for u, v in graph.edges]
    rows = [[value + place for value in graph.x[0]] for place in range(3)]
    assert_equal([batch.edge_index.t(), batch.row, batch.wide.t(), batch.code], [edges, rows, graph.x * 3, [1, 11, 21]])
    assert_equal([contents(part) for part in batch.to_data_list()], [contents(part) for part in parts], "to_data_list")


@needs("torch_geometric.utils.sparse.cat_csr")
@only(fp32="Values are only moved.", full="Whole graphs are batched.")
@given_graphs()
def test_sparse_matrices(cell, graph):
    either("torch>=2.0")  # Until then `to_sparse` took no layout.

    def matrix(each):
        places, size = on_pyg.edge_index(each, cell.device), (each.num_nodes, each.num_nodes)
        return torch.sparse_coo_tensor(places, cell.tensor(each.w), size).to_dense()

    matrices = [matrix(each) for each in (OTHERS[0], graph, graph)]
    for layout in (torch.sparse_coo, torch.sparse_csr, torch.sparse_csc):
        parts = [pyg_data.Data(adj=a.to_sparse(layout=layout), num_nodes=len(a)) for a in matrices]
        assert_equal(pyg_data.Batch.from_data_list(parts).adj.to_dense(), torch.block_diag(*matrices), str(layout))


@only(full="Whole graphs are batched.")
@given_graphs()
def test_gradient_through_a_batch(cell, graph):
    x = cell.tensor(graph.x, requires_grad=True)
    batch = pyg_data.Batch.from_data_list([on_pyg.whole(OTHERS[0], cell), on_pyg.whole(graph, cell, x)])
    (batch.x[batch.edge_index[0]].sum() + batch[1].x.sum()).backward()
    assert_close(x.grad[:, 0] - 1, graph.out_degrees, cell, "the gradient")


@only(cpu="Loaders collate on the CPU.", fp32="Rows are only moved.", full="Whole graphs are batched.")
@given_graphs()
def test_loaders(cell, graph):
    parts = [pyg_data.Data(x=cell.tensor(graph.x) + place, y=cell.ids([place])) for place in range(5)]
    rows = [part.x.tolist() for part in parts]
    batches = list(loader.DataLoader(parts, batch_size=2, follow_batch=["y"], exclude_keys=["x"]))
    got = [[batch.y, batch.y_batch, "x" in batch] for batch in batches]
    assert_equal(got, [[[0, 1], [0, 1], False], [[2, 3], [0, 1], False], [[4], [0], False]], "DataLoader")
    assert_equal([batch.y for batch in loader.DataLoader(parts, 2, drop_last=True)], [[0, 1], [2, 3]], "drop_last")
    (shuffled,) = loader.DataLoader(parts * 6, batch_size=30, shuffle=True)
    order = shuffled.y.tolist()
    assert_equal([sorted(order), order == [0, 1, 2, 3, 4] * 6], [owners([6] * 5), False], "shuffle")
    assert_equal(shuffled.x, [row for place in order for row in rows[place]], "the shuffled rows")
    assert_equal([batch.x for batch in loader.DenseDataLoader(parts, 3)], [rows[:3], rows[3:]], "DenseDataLoader")
    assert_equal([[part.y for part in batch] for batch in loader.DataListLoader(parts, 3)][1], [[3], [4]], "the lists")
    (mixed,) = loader.DataLoader([{"graph": part, "more": (0.5, 2, "a", part.y)} for part in parts[:2]], batch_size=2)
    assert_equal(
        [mixed["graph"].y, *mixed["more"]], [[0, 1], [0.5, 0.5], [2, 2], ["a", "a"], [[0], [1]]], "nested items"
    )


@needs("torch_geometric.loader.DynamicBatchSampler", "torch_geometric.loader.ImbalancedSampler")
@only(cpu="Loaders collate on the CPU.", fp32="Graphs are counted.", full="Whole graphs are batched.")
def test_batch_samplers(cell):
    parts = [on_pyg.structure(Graph(count, [(0, 0)] * (6 - count))) for count in (2, 3, 1, 4, 5)]
    for mode, right in (("node", [[0, 1, 2], [3], [4]]), ("edge", [[0], [1], [2], [3, 4]])):
        assert_equal([*iter(loader.DynamicBatchSampler(parts, 6, mode, num_steps=9))], right, f"batches by {mode}")
    drawn = list(loader.ImbalancedSampler([pyg_data.Data(y=cell.ids([n // 9])) for n in range(10)], num_samples=2000))
    assert_equal(abs(drawn.count(9) - 1000) < 160, True, "whether the one graph of its class is half of 2000 draws")


@only(fp32="Rows are only moved.", full="Whole graphs are batched.")
@given_graphs()
def test_in_memory_dataset(cell, graph):
    either("torch-geometric>=2.3")  # In PyG 2.0 the class is abstract.
    parts = [on_pyg.whole(each, cell) for each in (OTHERS[0], graph, OTHERS[1])]
    dataset = pyg_data.InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(parts)
    right = [contents(part) for part in parts]
    assert_equal([contents(dataset[place]) for place in range(len(dataset))], right, "the graphs")
    assert_equal([contents(part) for part in dataset[[2, 1]]], right[:0:-1], "a selection")

"""Branches of PyG's transforms that the table's small graphs and plain data do not reach."""

from math import cos, pi

import torch
from torch_geometric import transforms, utils
from torch_geometric.data import Data

from gnnrepro.harness import Graph, HeteroGraph, assert_close, assert_equal, needs, on_pyg, only
from properties.pyg._edge_lists import both_ways, either, needs_products

THERE, BACK, WITHIN = ("a", "s", "b"), ("b", "u", "a"), ("c", "r", "c")
TYPED = HeteroGraph(
    {"a": 3, "b": 4, "c": 1},
    {THERE: [(1, 2), (0, 3), (0, 1), (2, 0)], BACK: [(3, 2), (1, 1), (2, 0)], WITHIN: [(0, 0)]},
)
PATHS = [[0, 1], [0, 2], [1, 0]]


def path(count):
    return on_pyg.structure(Graph(count, both_ways([(u, u + 1) for u in range(count - 1)])))


@needs("torch_geometric.transforms.AddRandomWalkPE")
@only(cpu="Data is prepared before it is moved.", fp32="It prepares data, before any cast.", full="It takes a graph.")
def test_encodings_of_large_graphs(cell):
    """Beyond a size, both use sparse matrices."""
    needs_products()
    ends = [[0, 0.5, 0], [0, 0.75, 0], [0, 0.5, 0]]
    assert_close(transforms.AddRandomWalkPE(3)(path(2001)).random_walk_pe[:3], ends, cell, "the returns of a walk")
    either("scipy.sparse")
    for undirected in (False, True):
        vectors = transforms.AddLaplacianEigenvectorPE(2, "pe", undirected)(path(100)).pe.double()
        degrees = torch.tensor([1.0] + [2] * 98 + [1]).double()
        waves = torch.tensor([[cos(pi * k * u / 99) for k in (1, 2)] for u in range(100)]) * degrees.sqrt()[:, None]
        assert_close(torch.cosine_similarity(vectors, waves, 0).abs(), [1, 1], cell, "the likeness to a path's waves")


@only(cpu="Data is prepared before it is moved.", fp32="It prepares data, before any cast.", full="It takes a graph.")
def test_diffusion_keeps_the_largest(cell):
    either("torch-geometric>=2.4")  # Until then it needed numba.
    matrix = cell.tensor([[1, 9, 4], [7, 2, 8], [3, 6, 5]])
    for kept, right in (
        ({"method": "topk", "k": 2, "dim": 0}, [[0, 9, 0], [7, 0, 8], [3, 6, 5]]),
        ({"method": "topk", "k": 2, "dim": 1}, [[0, 9, 4], [7, 0, 8], [0, 6, 5]]),
        ({"method": "threshold", "avg_degree": 1}, [[0, 9, 0], [7, 0, 8], [0, 0, 0]]),
    ):
        step = transforms.GDC(None, None, None, {"method": "coeff", "coeffs": [0, 1]}, kept)
        data = step(Data(None, *utils.dense_to_sparse(matrix), num_nodes=3))
        assert_equal(utils.to_dense_adj(data.edge_index, None, data.edge_attr, 3)[0], right, str(kept))


@needs("torch_geometric.transforms.AddRandomMetaPaths")
@only(cpu="Data is prepared before it is moved.", fp32="Ids are drawn.", full="It takes a graph.")
def test_sampled_metapaths(cell):
    needs_products("2.5")
    options = {"drop_orig_edge_types": True, "drop_unconnected_node_types": True}
    steps = [transforms.AddRandomMetaPaths([[THERE, BACK]], walks_per_node=60, **options)]
    for step in (*steps, transforms.AddMetaPaths([[THERE, BACK]], max_sample=2, **options)):
        data = step(on_pyg.structure(TYPED).coalesce())  # Unsorted edges would meet `metapaths_invalid_csr`.
        got = [sorted(data["metapath_0"].edge_index.t().tolist()), data.node_types, len(data.edge_types)]
        assert_equal(got, [PATHS, ["a"], 1], type(step).__name__)


@needs("torch_geometric.transforms.Pad(add_pad_mask)")
@only(fp32="Rows are only added.", full="It takes a graph.")
def test_padding_by_type(cell):
    nodes, edges = {"a": 4, "b": 6, "c": 2}, {THERE: 6, BACK: 3, WITHIN: 2}
    data = transforms.Pad(nodes, edges, 7.0, 8.0)(on_pyg.whole(TYPED, cell))
    right = {kind: rows + [[7, 7]] * (nodes[kind] - len(rows)) for kind, rows in TYPED.x.items()}
    assert_equal(data.x_dict, right, "the nodes")
    right = [TYPED.edges[THERE] + [(3, 4)] * 2, TYPED.w[THERE] + [8, 8], TYPED.edges[BACK]]
    assert_equal([data[THERE].edge_index.t(), data[THERE].w, data[BACK].edge_index.t()], right, "the edges")
    assert_equal(transforms.Pad(3)(path(2).to(cell.device)).num_edges, 9, "the edges, if their number is not given")


@only(cpu="Data is prepared before it is moved.", fp32="It prepares data, before any cast.", full="It takes a graph.")
def test_defaults_and_other_attributes(cell):
    either("torch-geometric>=2.4")  # Until then transforms changed their input.
    rows = transforms.NormalizeFeatures()(Data(cell.tensor([[-1, 0, 2], [1, 1, 3]]))).x
    assert_close(rows, [[0, 0.25, 0.75], [0.25, 0.25, 0.5]], cell, "rows, shifted by the least value")
    assert_equal(transforms.ToDense()(path(2)).adj, [[0, 1], [1, 0]], "a matrix without attributes")
    assert_equal(transforms.LocalDegreeProfile()(path(2)).x, [[1, 1, 1, 1, 0]] * 2, "a profile without features")
    data = transforms.Constant(5.0, node_types="c")(on_pyg.whole(TYPED, cell))
    assert_equal([data["a"].x, data["c"].x], [TYPED.x["a"], [[*TYPED.x["c"][0], 5]]], "a constant for one type")
    data = transforms.IndexToMask("val_index", replace=True)(Data(val_index=cell.ids([2]), num_nodes=4))
    assert_equal([data.val_mask, "val_index" in data], [[0, 0, 1, 0], False], "a mask as long as the nodes")
    pos = cell.tensor([[2, 0, 0], [0, 1, 1], [-1, 3, 0], [0, 0, 5]])
    data = transforms.NormalizeRotation()(Data(pos=pos, normal=pos))
    assert_close(data.normal, data.pos / pos.norm(dim=1, keepdim=True), cell, "normals, turned with the points")
    for options in ({}, {"replace": False, "allow_duplicates": True}):
        data = transforms.FixedPoints(7, **options)(Data(pos=pos, y=cell.ids(range(4)), num_nodes=4))
        assert_equal([data.pos, data.num_nodes], [pos[data.y], 7], "points, drawn more than once")


@needs("torch_geometric.transforms.RootedEgoNets")
@only(cpu="Data is prepared before it is moved.", fp32="Rows are only moved.", full="It takes a graph.")
def test_ego_nets_as_one_graph(cell):
    needs_products()
    data = path(3)
    data.x, data.edge_attr = cell.tensor([[5], [6], [7]]), cell.tensor([1, 2, 3, 4])
    data = transforms.RootedEgoNets(1)(data).map_data()
    assert_equal([data.x[:, 0], data.edge_attr, data.num_nodes], [[5, 6, 5, 6, 7, 6, 7], [1, 3, 1, 2, 3, 4, 2, 4], 7])

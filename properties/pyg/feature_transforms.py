"""PyG's transforms that compute features, weights and encodings from a graph, or change its format."""

import torch
from torch_geometric import transforms

from gnnrepro.harness.table import Case, Entry, Meets, dense, each
from properties.pyg._edge_lists import FIXED, LISTED, drawn, needs_products, plain, small, weighted_data


def from_degrees(g, other=False):
    options = {"cat": False} if other else {}
    return (
        transforms.Compose([transforms.Constant(2.5, **options), transforms.Constant()])(g.data).x,
        transforms.OneHotDegree(12, in_degree=other, **options)(g.data).x,
        transforms.LocalDegreeProfile()(g.data).x,
        transforms.TargetIndegree(max_value=4 if other else None, **options)(g.data).edge_attr,
        transforms.TargetIndegree(norm=False, cat=False)(g.data).edge_attr,
    )


def right_from_degrees(g, other=False):
    x, e = (g.x[:, :0], g.e[:, :0]) if other else (g.x, g.e)
    into, out = dense.adjacency(g).sum(1, keepdim=True), dense.adjacency(g).sum(0)[:, None]
    profile = [dense.reduced(out[g.dst], g.src, g.num_nodes, how) for how in ("min", "max", "mean", "var")]
    return (
        torch.cat([x, torch.tensor([[2.5, 1]] * g.num_nodes)], 1),
        torch.cat([x, dense.one_hot(into if other else out, 13)], 1),
        torch.cat([g.x, out, *profile[:3], profile[3].sqrt()], 1),
        torch.cat([e, into[g.dst] / (4 if other else into.max())], 1),
        into[g.dst],
    )


degree_features = Entry(
    [
        "torch_geometric.transforms.OneHotDegree",
        "torch_geometric.transforms.Constant",
        "torch_geometric.transforms.LocalDegreeProfile",
        "torch_geometric.transforms.TargetIndegree",
    ],
    call=from_degrees,
    reference=right_from_degrees,
    options=each(other=[True]),
    rows=["nodes", "nodes", "nodes", "edges", "all"],
    where=lambda case: small(case) and max(case.in_degrees + case.out_degrees) <= 12,
    exempt=LISTED["exempt"],
    needs={"": "torch-geometric>=2.4"},  # Until then the profile's deviation had an epsilon in it.
    only={"fp32": "It prepares data, before any cast."},
)


def counts(g, scale):
    """Counts of words, as it is meant for, with a zero among them."""
    rows = (g.node_values("counts", 3, positive=True) + 1) * scale
    return torch.cat([rows, torch.zeros_like(rows[:, :1])], 1)


def row_normalized(g, scale=1):
    data = g.data
    data.x, data.other = counts(g, scale), 2 * counts(g, scale)
    return transforms.NormalizeFeatures(["other"])(data).other, transforms.NormalizeFeatures()(data).x


NormalizeFeatures = Entry(
    "torch_geometric.transforms.NormalizeFeatures",
    call=row_normalized,
    reference=lambda g, scale=1: (counts(g, scale) / counts(g, scale).sum(1, keepdim=True),) * 2,
    options=each(scale=[0.01]),
    where=small,
    only={"fp32": "It prepares data, before any cast."},
    meets=[Meets("normalize_features_small_rows", when=lambda case: case.option("scale"))],
)


def gcn_normalized(g, weighted=False, **options):
    data = transforms.GCNNorm(**options)(plain(g, weighted))
    return drawn(data.edge_index, data.edge_weight, g.num_nodes)[:, :, 1]


def right_gcn_normalized(g, weighted=False, add_self_loops=True):
    a = dense.adjacency(g, g.w if weighted else None)
    return dense.symmetric(a + add_self_loops * (a.diag() == 0).double().diag())


GCNNorm = Entry(
    "torch_geometric.transforms.GCNNorm",
    call=gcn_normalized,
    reference=right_gcn_normalized,
    options=[{"weighted": True, "add_self_loops": False}],
    rows="pairs",
    where=lambda case: not case.has_parallel_edges,
    only={"fp32": "It prepares data, before any cast."},
)


def signs(g, weighted=False):
    needs_products()
    data = transforms.SIGN(2)(plain(g, weighted))
    return data.x1, data.x2


def right_signs(g, weighted=False):
    a = dense.symmetric(dense.adjacency(g, g.w if weighted else None))
    return a @ g.x, a @ a @ g.x


SIGN = Entry(
    "torch_geometric.transforms.SIGN",
    call=signs,
    reference=right_signs,
    options=each(weighted=[True]),
    constant=FIXED,
    where=small,
    needs={"weighted": "torch-geometric>=2.4"},
    only={"fp32": "It prepares data, before any cast."},
)


def missing(g):
    return g.node_labels(3)[:, None] == g.ids([0, 1, 0])


def filled(g):
    needs_products()
    return transforms.FeaturePropagation(missing(g), 3)(plain(g, weighted=True)).x


def propagated(g):
    a = dense.symmetric(dense.adjacency(g, g.w))
    x = known = g.x * ~missing(g)
    for _ in range(3):
        x = known + missing(g) * (a @ x)
    return x


FeaturePropagation = Entry(
    "torch_geometric.transforms.FeaturePropagation",
    call=filled,
    reference=propagated,
    meets=[
        Meets("feature_propagation_last_sources", when=lambda case: not case.is_undirected),
        Meets("csr_edge_weights_gradient", checks=["gradient", "second_derivative"]),
        Meets("sparse_values_second_derivative", checks=["second_derivative"]),
        Meets("sparse_tensor_second_derivative", checks=["second_derivative"]),  # Its matrix in PyG 2.2.
    ],
    cases=[Case(2, [(0, 1), (1, 0)])],  # The directed graphs raise before any derivative is tried.
    where=small,
    only={"fp32": "It prepares data, before any cast."},
)


def other_formats(g):
    size = g.num_nodes + 2
    padded = transforms.ToDense(size)(weighted_data(g, pos=2 * g.x, y=g.x[:, 0]))
    sparse = transforms.ToSparseTensor(remove_edge_index=False)(weighted_data(g))
    matrix = sparse.adj_t @ torch.eye(g.num_nodes, dtype=g.dtype, device=g.device)
    moved = drawn(sparse.edge_index, sparse.edge_attr, g.num_nodes)
    return padded.adj, padded.x, padded.pos, padded.y, padded.mask, matrix, moved


def right_other_formats(g):
    pad = torch.nn.functional.pad
    x, adjacency = pad(g.x, [0, 0, 0, 2]), pad(dense.adjacency(g, g.e).transpose(0, 1), [0, 0, 0, 2, 0, 2])
    mask = torch.arange(len(x)) < g.num_nodes
    return adjacency, x, 2 * x, x[:, 0], mask, dense.adjacency(g, g.w), drawn(g.edge_index, g.e, g.num_nodes)


ToDense_and_ToSparseTensor = Entry(
    ["torch_geometric.transforms.ToDense", "torch_geometric.transforms.ToSparseTensor"],
    call=other_formats,
    reference=right_other_formats,
    constant=FIXED,
    where=small,
    only={"fp32": "Values are only moved."},
    **LISTED,
)


def masks(g):
    data = transforms.IndexToMask(sizes=g.num_nodes)(weighted_data(g, train_index=g.src))
    data.y = g.node_labels(3)
    back = transforms.MaskToIndex()(data).train_index
    return data.train_mask, back, transforms.RemoveTrainingClasses([1])(data).train_mask


def right_masks(g):
    mask = torch.tensor(g.case.out_degrees) > 0
    return mask, sorted(set(g.src.tolist())), mask & (g.node_labels(3) != 1)


IndexToMask = Entry(
    ["torch_geometric.transforms.IndexToMask", "torch_geometric.transforms.RemoveTrainingClasses"],
    call=masks,
    reference=right_masks,
    where=small,
    only={"fp32": "It takes only ids."},
    **LISTED,
)

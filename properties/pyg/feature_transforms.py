"""PyG's transforms that compute features, weights and encodings from a graph, or change its format."""

import torch
from torch_geometric import transforms

from gnnrepro.harness.table import Entry, Meets, dense, each
from properties.pyg._edge_lists import LISTED, drawn, needs_products, small, weighted_data, with_edges

FIXED = ["x", "e", "w", "counts"]  # A transform prepares data, and nothing is trained through it.


def plain(g, weighted=False):
    data = weighted_data(g) if weighted else g.data
    del data.edge_attr
    return data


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
    constant=FIXED,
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
    constant=FIXED,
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
    constant=FIXED,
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
    meets=[Meets("feature_propagation_last_sources", when=lambda case: not case.is_undirected)],
    constant=FIXED,
    where=small,
    only={"fp32": "It prepares data, before any cast."},
)


def walks(g, weighted=False):
    needs_products()
    named = transforms.AddRandomWalkPE(3)(plain(g, weighted)).random_walk_pe
    return named, transforms.AddRandomWalkPE(3, attr_name=None)(plain(g, weighted)).x


def right_walks(g, weighted=False):
    a = dense.adjacency(g, g.w if weighted else None)
    step = a * dense.power(a.sum(0), -1)
    returns = torch.stack([torch.matrix_power(step, length).diag() for length in (1, 2, 3)], 1)
    return returns, torch.cat([g.x, returns], 1)


AddRandomWalkPE = Entry(
    "torch_geometric.transforms.AddRandomWalkPE",
    call=walks,
    reference=right_walks,
    options=each(weighted=[True]),
    constant=FIXED,
    where=small,
    only={"fp32": "It prepares data, before any cast."},
    meets=[
        Meets("random_walk_pe_loses_weights", when=lambda case: case.option("weighted")),
        Meets("random_walk_pe_loses_weights", "parallel edges", when=lambda case: case.has_parallel_edges),
    ],
)


def laplacian(g, normalization="sym"):
    a = dense.adjacency(g)
    return torch.eye(g.num_nodes) - dense.symmetric(a) if normalization else a.sum(1).diag() - a


def spectral(g, **options):
    """An eigenvector is known only up to its sign, so this gives its eigenvalue and what is left over."""
    vectors = transforms.AddLaplacianEigenvectorPE(2, **options)(plain(g)).laplacian_eigenvector_pe.cpu().double()
    matrix = torch.eye(g.num_nodes) - dense.symmetric(dense.counts(g.edges, g.num_nodes))
    values = (vectors * (matrix @ vectors)).sum(0)
    largest = [transforms.LaplacianLambdaMax(way, **options)(plain(g)).lambda_max for way in (None, "sym", "rw")]
    return 1 + values, 1 + (matrix @ vectors - vectors * values).norm(dim=0), vectors.norm(dim=0), largest


def right_spectral(g):
    values, unscaled = torch.linalg.eigvalsh(laplacian(g)), torch.linalg.eigvalsh(laplacian(g, None))
    return 1 + values[1:3], [1, 1], [1, 1], torch.stack([unscaled[-1], values[-1], values[-1]])


AddLaplacianEigenvectorPE = Entry(
    [
        "torch_geometric.transforms.AddLaplacianEigenvectorPE",
        "torch_geometric.transforms.LaplacianLambdaMax",
        "scipy.sparse",
    ],
    call=spectral,
    reference=right_spectral,
    options=each(is_undirected=[True]),
    rows="all",
    constant=FIXED,
    where=lambda case: case.is_undirected and case.is_simple and case.num_nodes > 4 and all(case.in_degrees),
    needs={"": "torch-geometric>=2.5"},  # Until then it used ARPACK, which misses repeated eigenvalues.
    only={"fp32": "It prepares data, before any cast."},
)

DIFFUSIONS = {"ppr": {"alpha": 0.2}, "heat": {"t": 1.5}, "coeff": {"coeffs": [0.5, 0.3, 0.2]}}


def diffused(g, method="ppr", before="sym", after="col"):
    data = plain(g)
    data.edge_attr = g.w
    kept = {"method": "threshold", "eps": 0.0437}
    data = transforms.GDC(2.0, before, after, {"method": method, **DIFFUSIONS[method]}, kept)(data)
    return drawn(data.edge_index, data.edge_attr, g.num_nodes)[:, :, 1]


def right_diffused(g, method="ppr", before="sym", after="col"):
    def transition(a, way):
        scaled = {"col": dense.power(a.sum(1), -1)[:, None] * a, "row": a * dense.power(a.sum(0), -1)}
        return {"sym": dense.symmetric(a), None: a, **scaled}[way]

    eye = torch.eye(g.num_nodes)
    step = transition(dense.adjacency(g, g.w) + 2 * eye, before)
    spread = {
        "ppr": 0.2 * (eye - 0.8 * step).inverse(),
        "heat": torch.matrix_exp(1.5 * (step - eye)),
        "coeff": 0.5 * eye + 0.3 * step + 0.2 * step @ step,
    }[method]
    return transition(spread * (spread >= 0.0437), after)


GDC = Entry(
    ["torch_geometric.transforms.GDC", "scipy.linalg"],
    call=diffused,
    reference=right_diffused,
    needs={"": "torch-geometric>=2.4"},  # Until then it needed numba.
    options=[{"method": "heat", "before": "row", "after": "sym"}, {"method": "coeff", "before": "col", "after": None}],
    rows="pairs",
    constant=FIXED,
    where=with_edges,
    meets=[Meets("gdc_single_node", when=lambda case: 1 in case.sizes)],
    exempt={"precision": "A rounding can tip an edge over the threshold."},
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
    constant=FIXED,
    where=small,
    only={"fp32": "It takes only ids."},
    **LISTED,
)

"""What the entries for PyG's utilities, data objects and transforms share."""

from contextlib import nullcontext

import torch

from gnnrepro.harness import NotRun, assert_equal
from gnnrepro.harness.table import dense
from gnnrepro.harness.table.options import why_absent

# For an entry whose outputs are held to the reference id by id.
LISTED = {"rows": "all", "exempt": dict.fromkeys(["relabel", "reorder"], "Its outputs are ids, or in their order.")}
FIXED = ["x", "e", "w", "counts"]  # For transforms that leave autograd, or have no derivative everywhere.


def either(*needs):
    """Not run unless one of these holds. They are written as an entry's `needs` are."""
    reasons = [why_absent(need) for need in needs]
    if all(reasons):
        raise NotRun("; or ".join(reasons))


def needs_products(release="2.4"):
    """Until this release of PyG, a transform multiplied sparse matrices with torch-sparse."""
    either(f"torch-geometric>={release}", "torch-sparse>=0")


def needs_entries(product, releases):
    """These releases of PyG multiply CSR matrices, and torch 1 leaves an empty product as unset memory."""
    if not product.any() and not why_absent("torch<2.0") and not why_absent(f"torch-geometric{releases}"):
        raise NotRun("an empty product is undefined here: see empty_csr_product_unset")


def small(case):
    return not case.is_hub


def with_edges(case):
    return small(case) and bool(case.edges)


def simple(case):
    return small(case) and case.is_simple


def is_unsorted(case):
    return list(case.edges) != sorted(set(case.edges))


def columns(pairs):
    return torch.tensor(list(pairs), dtype=torch.int64).view(-1, 2).t()


def drawn(index, values, sources, destinations=None):
    """Edges in any order as a matrix, destinations by sources. Each place holds their count, then their values' sum."""
    if hasattr(index, "validate"):  # An `EdgeIndex` must be as sorted and as large as it claims.
        index = index.validate().as_tensor()
    rows = torch.ones(index.size(1), 1, dtype=torch.float64)
    if values is not None:
        rows = torch.cat([rows, (values[:, None] if values.dim() == 1 else values).to("cpu", torch.float64)], 1)
    matrix = rows.new_zeros(sources if destinations is None else destinations, sources, rows.size(1))
    return matrix.index_put((index[1].cpu(), index[0].cpu()), rows, accumulate=True)


def merged(pairs, values, how="sum", key=None):
    """Each pair once and in order, with the values of its copies reduced."""
    once = sorted(set(pairs), key=key)
    return columns(once), dense.reduced(
        values, [once.index(pair) for pair in pairs], len(once), how
    ) if once else values


def both_ways(pairs):
    return [*pairs, *((v, u) for u, v in pairs)]


def loops(count):
    return torch.arange(count).repeat(2, 1)


def weighted_data(g, **more):
    data = g.data
    for name, value in {"edge_weight": g.w, **more}.items():
        data[name] = value
    return data


def typed_data(g):
    """`g.typed` as a `HeteroData`, whose `node` and `edge_id` are places in `g`."""
    from torch_geometric.data import HeteroData

    data, typed = HeteroData(), g.typed
    for name, by_type in {
        "x": typed.x,
        "node": typed.split_nodes(g.ids(range(g.num_nodes))),
        "edge_index": typed.edge_index,
        "edge_attr": typed.split_edges(g.e),
        "edge_id": typed.split_edges(g.ids(range(g.num_edges))),
    }.items():
        for key, value in by_type.items():
            data[key][name] = value
    return data


def untyped(data, g, name="edge_attr", keys=None):
    """The edges of such data, drawn by their places in `g`."""
    parts = []
    for key in keys or data.edge_types:
        assert_equal(len(data[key].edge_index), 2, "the rows of edge_index")
        sides = zip(key[::2], data[key].edge_index.tolist())
        assert_equal(
            [at for kind, ids in sides for at in ids if at >= len(data[kind].node)], [], "ends that are no node"
        )
        ends = [data[kind].node[ids] for kind, ids in zip(key[::2], data[key].edge_index)]
        parts.append(drawn(torch.stack(ends), data[key][name] if name else None, g.num_nodes))
    return sum(parts)


def plain(g, weighted=False):
    data = weighted_data(g) if weighted else g.data
    del data.edge_attr
    return data


def checked_matrices():
    """An invalid sparse matrix is refused, as its product could read unset memory. Before 2.0, torch always checks."""
    return getattr(torch.sparse, "check_sparse_tensor_invariants", nullcontext)()

"""PyG's utilities that add, drop, sort and merge edges."""

import torch
import torch_geometric
from torch_geometric import utils

from gnnrepro.harness.table import Entry, Meets, dense, each
from properties.pyg._edge_lists import LISTED, both_ways, columns, drawn, loops, merged, small


def without_parallel_loops(case):
    """Which of a node's several loops stands for them is not documented."""
    own = [u for u, v in case.edges if u == v]
    return small(case) and len(own) == len(set(own))


def loops_apart(g):
    index, values = g.weighted(g.e)
    rest, rest_values, own, own_values = utils.segregate_self_loops(index, values)
    parts = [utils.remove_self_loops(index, values), (rest, rest_values), (own, own_values)]
    return (*(drawn(*part, g.num_nodes) for part in [*parts, utils.remove_self_loops(index)]),)


def right_loops_apart(g):
    whole, own = drawn(g.edge_index, g.e, g.num_nodes), torch.eye(g.num_nodes)[:, :, None]
    return whole * (1 - own), whole * (1 - own), whole * own, (whole * (1 - own))[:, :, :1]


remove_self_loops = Entry(
    ["torch_geometric.utils.remove_self_loops", "torch_geometric.utils.segregate_self_loops"],
    call=loops_apart,
    reference=right_loops_apart,
    rows="pairs",
    formats=["EdgeIndex"],
    where=small,
    only={"fp32": "Rows are only moved."},
)


def loops_added(g, fill=None):
    index, values = g.weighted(g.e)
    fill = g.values("fill", 3) if fill == "tensor" else fill
    return tuple(
        drawn(*add(index, given, fill, g.num_nodes), g.num_nodes)
        for add in (utils.add_self_loops, utils.add_remaining_self_loops)
        for given in (values, None)
    )


def right_loops_added(g, fill=None):
    if fill in ("mean", "add"):
        values = dense.into_nodes(g, g.e, fill)
    else:
        values = torch.ones(g.num_nodes, 3) * (g.values("fill", 3) if fill == "tensor" else fill or 1)
    old, new = drawn(g.edge_index, g.e, g.num_nodes), drawn(loops(g.num_nodes), values, g.num_nodes)
    every, remaining = old + new, old + new * (old[:, :, :1] == 0)
    return every, every[:, :, :1], remaining, remaining[:, :, :1]


add_self_loops = Entry(
    ["torch_geometric.utils.add_self_loops", "torch_geometric.utils.add_remaining_self_loops"],
    call=loops_added,
    reference=right_loops_added,
    options=each(fill=[2.5, "tensor", "mean"]),
    rows="pairs",
    formats=["EdgeIndex"],
    where=without_parallel_loops,
    only={"fp32": "`scatter` has an entry, and otherwise rows are only moved."},
)


def loops_in_matrices(g):
    matrix = torch.sparse_coo_tensor(g.edge_index.flip(0), g.w, (g.num_nodes, g.num_nodes)).coalesce()
    return tuple(
        changed[0].to_dense()
        for form in (matrix, matrix.to_sparse_csr())
        for changed in (utils.remove_self_loops(form), utils.add_self_loops(form, fill_value="add"))
    )


def right_loops_in_matrices(g):
    a = dense.adjacency(g, g.w)
    return (a - a.diag().diag(), a + a.sum(1).diag()) * 2


self_loops_of_matrices = Entry(
    ["torch_geometric.utils.add_self_loops", "torch_geometric.utils.to_torch_csr_tensor"],
    call=loops_in_matrices,
    reference=right_loops_in_matrices,
    rows="pairs",
    constant=["w"],
    where=small,
    only={"fp32": "`scatter` has an entry, and otherwise values are only moved."},
)

get_self_loop_attr = Entry(
    "torch_geometric.utils.get_self_loop_attr",
    call=lambda g: tuple(utils.get_self_loop_attr(g.edge_index, values, g.num_nodes) for values in (g.w, None)),
    reference=lambda g: (dense.adjacency(g, g.w).diag(), dense.adjacency(g).diag()),
    where=without_parallel_loops,
    only={"fp32": "Values are only moved."},
)


def order_of(sort_by_row):
    return lambda pair: pair if sort_by_row else pair[::-1]


def coalesced(g, presorted=False, **options):
    order = g.ids(sorted(range(g.num_edges), key=g.edges.__getitem__) if presorted else range(g.num_edges))
    index, options = g.edge_index[:, order], {"is_sorted": presorted, **options}
    listed = utils.coalesce(index, [g.e[order], g.w[order]], g.num_nodes, **options)
    return (*utils.coalesce(index, g.e[order], **options), listed[0], *listed[1], utils.coalesce(index, **options))


def right_coalesced(g, reduce="sum", sort_by_row=True):
    index, values = merged(g.edges, g.e, reduce, order_of(sort_by_row))
    return index, values, index, values, merged(g.edges, g.w, reduce, order_of(sort_by_row))[1], index


coalesce = Entry(
    "torch_geometric.utils.coalesce",
    call=coalesced,
    reference=right_coalesced,
    options=[{"reduce": "mean", "sort_by_row": False}, {"reduce": "min", "presorted": True}],
    where=small,
    only={"fp32": "`scatter` has an entry, and otherwise rows are only moved."},
    meets=[Meets("scatter_max_zero_gradient", when=lambda case: case.features == "zeros", checks=["gradient"])],
    **LISTED,
)


def sorted_edges(g, **options):
    # Parallel edges may come in either order, so they are given equal values.
    values = g.x[g.src] + 2 * g.x[g.dst]
    listed = utils.sort_edge_index(g.edge_index, [values], g.num_nodes, **options)
    alone = utils.sort_edge_index(g.edge_index, **options)
    return (*utils.sort_edge_index(g.edge_index, values, **options), listed[0], *listed[1], alone)


def right_sorted_edges(g, sort_by_row=True):
    index = columns(sorted(g.edges, key=order_of(sort_by_row)))
    return (index, g.x[index[0]] + 2 * g.x[index[1]]) * 2 + (index,)


sort_edge_index = Entry(
    "torch_geometric.utils.sort_edge_index",
    call=sorted_edges,
    reference=right_sorted_edges,
    options=each(sort_by_row=[False]),
    where=small,
    only={"fp32": "Rows are only moved."},
    **LISTED,
)


def undirected(g, **options):
    listed = utils.to_undirected(g.edge_index, [g.w], g.num_nodes, **options)[1][0]
    return (*utils.to_undirected(g.edge_index, g.e, **options), listed, utils.to_undirected(g.edge_index))


def right_undirected(g, reduce="add"):
    index, values = merged(both_ways(g.edges), torch.cat([g.e, g.e]), reduce)
    return index, values, merged(both_ways(g.edges), torch.cat([g.w, g.w]), reduce)[1], index


to_undirected = Entry(
    "torch_geometric.utils.to_undirected",
    call=undirected,
    reference=right_undirected,
    options=each(reduce=["mean"]),
    where=small,
    only={"fp32": "`scatter` has an entry, and otherwise rows are only moved."},
    **LISTED,
)


def questions(g):
    index, count = g.edge_index, g.num_nodes
    symmetric = (g.src + g.dst).to(g.dtype)
    return [
        *(utils.is_undirected(index, values, count) for values in (None, symmetric, g.src.to(g.dtype))),
        *(utils.contains_self_loops(index), utils.contains_isolated_nodes(index, count)),
    ]


def linked(g):
    return sorted({end for u, v in g.edges for end in (u, v) if u != v})


def answers(g):
    case = g.case
    only_loops = all(u == v for u, v in g.edges)
    return [case.is_undirected, case.is_undirected, only_loops, case.has_self_loops, len(linked(g)) < g.num_nodes]


is_undirected_and_contains = Entry(
    "torch_geometric.utils.is_undirected",
    call=questions,
    reference=answers,
    rows="all",
    where=small,
    only={"fp32": "The answers are yes or no."},
)


def without_isolated(g):
    index, values, mask = utils.remove_isolated_nodes(g.edge_index, g.e, g.num_nodes)
    return drawn(index, values, len(linked(g))), mask


remove_isolated_nodes = Entry(
    "torch_geometric.utils.remove_isolated_nodes",
    call=without_isolated,
    reference=lambda g: (
        drawn(g.edge_index, g.e, g.num_nodes)[linked(g)][:, linked(g)],
        [node in linked(g) for node in range(g.num_nodes)],
    ),
    where=small,
    only={"fp32": "Rows are only moved."},
    meets=[Meets("remove_isolated_nodes_merges_loops", when=lambda case: not without_parallel_loops(case))],
    **LISTED,
)


def kept_sorted(g, sort_by_row=True, way=None):
    index = torch_geometric.EdgeIndex(g.edge_index, sparse_size=(g.num_nodes, g.num_nodes))
    side = "row" if sort_by_row else "col"
    found = (getattr(utils, way)(index, sort_by_row=sort_by_row) if way else index.sort_by(side)[0]).validate()
    (ptr, ends), _ = found.get_csr() if sort_by_row else found.get_csc()
    flags = [[each.is_sorted_by_row, each.is_sorted_by_col] for each in (found, found.flip(0))]
    # `sort_by` leaves the order within a row open.
    return (
        found.as_tensor()[1 - sort_by_row],
        drawn(found, None, g.num_nodes),
        ptr,
        ends - found.as_tensor()[int(sort_by_row)],
        flags,
    )


def right_kept_sorted(g, sort_by_row=True, way=None):
    every = columns(sorted(set(g.edges) if way == "coalesce" else g.edges, key=order_of(sort_by_row)))
    first = every[1 - sort_by_row]
    flags = [sort_by_row, not sort_by_row]
    ptr = [int((first < u).sum()) for u in range(g.num_nodes + 1)]
    return first, drawn(every, None, g.num_nodes), ptr, 0 * first, [flags, flags[::-1]]


EdgeIndex_sorted = Entry(
    ["torch_geometric.EdgeIndex", "torch_geometric.Index"],
    call=kept_sorted,
    reference=right_kept_sorted,
    options=each(sort_by_row=[False], way=["sort_edge_index", "coalesce"]),
    meets=[Meets("sort_edge_index_refuses_edge_index", when=lambda case: case.option("way"))],
    where=small,
    only={"fp32": "It takes only ids."},
    **LISTED,
)

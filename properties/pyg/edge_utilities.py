"""PyG's utilities that sort, merge and reverse edges."""

import torch
import torch_geometric
from torch_geometric import utils

from gnnrepro.harness.table import Entry, Meets, each
from properties.pyg._edge_lists import LISTED, both_ways, columns, drawn, merged, small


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

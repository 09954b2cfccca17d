"""PyG's transforms that keep or join nodes by what reaches them."""

from itertools import compress

import torch
from torch_geometric import transforms

from gnnrepro.harness.table import Entry, Meets, dense
from gnnrepro.harness.table.typed import RELATIONS
from properties.pyg._edge_lists import (
    LISTED,
    both_ways,
    checked_matrices,
    drawn,
    either,
    needs_entries,
    needs_products,
    small,
    typed_data,
    untyped,
)


def without_isolated(g):
    data, typed = transforms.RemoveIsolatedNodes()(g.data), transforms.RemoveIsolatedNodes()(typed_data(g))
    return drawn(data.edge_index, data.edge_attr, data.num_nodes), data.x, untyped(typed, g), typed.num_nodes


def right_without_isolated(g):
    nodes, whole = sorted({end for pair in g.edges for end in pair}), drawn(g.edge_index, g.e, g.num_nodes)
    return whole[nodes][:, nodes], g.x[nodes], whole, len(nodes)


RemoveIsolatedNodes = Entry(
    "torch_geometric.transforms.RemoveIsolatedNodes",
    call=without_isolated,
    reference=right_without_isolated,
    # It does not say whether a node with only a loop is isolated.
    where=lambda case: small(case) and not case.has_self_loops,
    needs={"": "torch-geometric>=2.1"},
    only={"fp32": "Rows are only moved."},
    **LISTED,
)


def components(case, connection):
    reach = dense.counts(case.edges if connection == "strong" else both_ways(case.edges), case.num_nodes)
    reach = torch.matrix_power(reach + torch.eye(case.num_nodes), case.num_nodes) > 0
    return sorted({tuple(row.nonzero().view(-1).tolist()) for row in reach & reach.t()}, key=len, reverse=True)


def has_clear_winners(case):
    sizes, count = [*map(len, components(case, case.option("connection"))), 0, -1], case.option("num_components", 1)
    return small(case) and sizes[count - 1] > sizes[count]


def largest(g, **options):
    either("torch-geometric>=2.7", "numpy.in1d")
    data = transforms.LargestConnectedComponents(**options)(g.data)
    return drawn(data.edge_index, data.edge_attr, data.num_nodes), data.x


def right_largest(g, num_components=1, connection="weak"):
    nodes = sorted(node for part in components(g.case, connection)[:num_components] for node in part)
    return drawn(g.edge_index, g.e, g.num_nodes)[nodes][:, nodes], g.x[nodes]


LargestConnectedComponents = Entry(
    ["torch_geometric.transforms.LargestConnectedComponents", "scipy.sparse"],
    call=largest,
    reference=right_largest,
    options=[{"num_components": 2}, {"connection": "strong"}],
    where=has_clear_winners,
    meets=[Meets("masked_select_strided_gradient", checks=["strided"])],
    only={"fp32": "Rows are only moved."},
    **LISTED,
)

PATHS = [[RELATIONS[1], RELATIONS[3]], [RELATIONS[3], RELATIONS[0], RELATIONS[2]]]


def along_paths(steps):
    return steps[3] @ steps[1], steps[2] @ steps[0] @ steps[3]


def metapaths(g, **options):
    needs_products("2.5")
    steps = [dense.counts(compress(g.edges, (g.typed.edge_type == kind).tolist()), g.num_nodes) for kind in range(5)]
    for product in along_paths(steps):
        needs_entries(product, ">=2.5")
    data = typed_data(g)
    for key, values in g.typed.split_edges(g.w).items():
        data[key].edge_weight = values
    with checked_matrices():
        data = transforms.AddMetaPaths(PATHS, **options)(data)
    keys, name = [("a", "metapath_0", "a"), ("b", "metapath_1", "b")], options.get("weighted") and "edge_weight"
    found = [untyped(data, g, name, [key]) for key in keys]
    for matrix in found if g.case.has_parallel_edges else ():  # Whether their paths are merged is not documented.
        matrix[:, :, 0].clamp_(max=1)
    return (*found, len(data.edge_types))


def right_metapaths(g, weighted=False, drop_orig_edge_types=False, keep_same_node_type=False):
    steps = [dense.adjacency(g, g.w * (g.typed.edge_type == kind)) for kind in range(5)]
    walks = along_paths(steps)
    kept = 2 * keep_same_node_type if drop_orig_edge_types else 5
    return (*(torch.stack([(a > 0).double(), a][: 1 + weighted], 2) for a in walks), kept + 2)


AddMetaPaths = Entry(
    "torch_geometric.transforms.AddMetaPaths",
    call=metapaths,
    reference=right_metapaths,
    options=[{"weighted": True, "drop_orig_edge_types": True, "keep_same_node_type": True}],
    rows=["pairs", "pairs", "all"],
    constant=["x", "e", "w"],
    where=lambda case: small(case) and case.num_nodes > 1,
    only={"fp32": "It prepares data, before any cast."},
    meets=[Meets("metapaths_invalid_csr", when=lambda case: max(case.out_degrees) > 1)],
)

"""PyG's transforms that make a larger graph of one."""

import torch
from torch_geometric import transforms

from gnnrepro.harness.table import Entry, dense
from properties.pyg._edge_lists import LISTED, columns, needs_products, small, with_edges


def padded(g):
    data = transforms.Pad(g.num_nodes + 2, g.num_edges + 3, 1.5, -2.0, add_pad_mask=True)(g.data)
    return data.x, data.edge_attr, data.edge_index, data.pad_node_mask, data.pad_edge_mask, data.num_nodes


def right_padded(g):
    return (
        torch.cat([g.x, torch.full((2, 3), 1.5)]),
        torch.cat([g.e, torch.full((3, 3), -2.0)]),
        columns(g.edges + [(g.num_nodes, g.num_nodes)] * 3),
        [1] * g.num_nodes + [0] * 2,
        [1] * g.num_edges + [0] * 3,
        g.num_nodes + 2,
    )


Pad = Entry(
    "torch_geometric.transforms.Pad",
    call=padded,
    reference=right_padded,
    where=small,
    needs={"": "torch_geometric.transforms.Pad(add_pad_mask)"},
    only={"fp32": "Rows are only added."},
    **LISTED,
)


def ego_nets(g):
    needs_products()
    data = transforms.RootedEgoNets(2)(g.data)
    return data.n_sub_batch, data.n_id, data.e_sub_batch, data.e_id, data.sub_edge_index


def right_ego_nets(g):
    near = torch.matrix_power(dense.adjacency(g) + torch.eye(g.num_nodes), 2) > 0
    nodes = [(root, u) for root in range(g.num_nodes) for u in range(g.num_nodes) if near[root, u]]
    edges = [(root, at) for root in range(g.num_nodes) for at, ends in enumerate(g.edges) if near[root, [*ends]].all()]
    index = columns([nodes.index((root, end)) for end in g.edges[at]] for root, at in edges)
    return (*columns(nodes), *columns(edges), index)


RootedEgoNets = Entry(
    "torch_geometric.transforms.RootedEgoNets",
    call=ego_nets,
    reference=right_ego_nets,
    where=with_edges,
    only={"fp32": "It takes only ids."},
    **LISTED,
)

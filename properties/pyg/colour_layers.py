"""PyG's convolutions that tell their neighbours apart by sign or by colour."""

import torch
from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, dense
from gnnrepro.harness.table.options import why_absent
from properties.pyg._layers import (
    MATRICES,
)


def signed(p, g, first_aggr=False):
    """Every edge is positive, and some are negative too."""
    negative = g.edge_labels(2) == 1
    x, x_dst = g.node_values("x", 2 * WIDTH), g.destination_values("x", 2 * WIDTH)
    friends = dense.into_nodes(g, x[g.src], "mean")
    foes = dense.reduced(x[g.src[negative]], g.dst[negative], g.num_dst, "mean")
    if first_aggr:
        sides = {"pos": (friends, x_dst), "neg": (foes, x_dst)}
    else:
        friends, foes, x_dst = friends.chunk(2, 1), foes.chunk(2, 1), x_dst.chunk(2, 1)
        sides = {name: (torch.cat([friends[k], foes[1 - k]], 1), x_dst[k]) for k, name in enumerate(["pos", "neg"])}
    return torch.cat([p.linear(f"lin_{k}_l", far) + p.linear(f"lin_{k}_r", own) for k, (far, own) in sides.items()], 1)


def call_signed(conv, g):
    x = g.node_values("x", 2 * WIDTH)
    x = (x, g.destination_values("x", 2 * WIDTH)) if g.is_bipartite else x
    return conv(x, g.adjacency, g.edge_index[:, g.edge_labels(2) == 1])


SignedConv = Entry(
    "torch_geometric.nn.SignedConv",
    make=lambda first_aggr=False, **options: nn.SignedConv(WIDTH * (1 + first_aggr), 2, first_aggr, **options),
    call=call_signed,
    reference=signed,
    options=[{"first_aggr": True}, {"bias": False}],
    local=True,
    bipartite=True,
    formats=["SparseTensor"],
)


def refined_colours(conv, g, one_hot=False, norm=False):
    """Colours are arbitrary numbers, so this gives which nodes of a graph share one, and how many have each node's."""
    given = torch.eye(2, device=g.device)[g.node_labels(2)] if one_hot else g.node_labels(2)
    colours = conv(given, g.adjacency)
    same = (colours[:, None] == colours) & (g.batch[:, None] == g.batch)
    return same, conv.histogram(colours, g.batch_or_none, norm)[g.batch, colours]


def weisfeiler_lehman(p, g, norm=False):
    given = dense.one_hot(g.node_labels(2), 2)
    seen = torch.cat([g.batch[:, None], given, dense.adjacency(g) @ given], 1)
    same = (seen[:, None] == seen).all(2)
    counts = same.double().sum(1)
    return same, counts / dense.into_graphs(g, counts).sqrt()[g.batch] if norm else counts


WLConv = Entry(
    "torch_geometric.nn.WLConv",
    make=lambda: nn.WLConv(),
    call=refined_colours,
    reference=weisfeiler_lehman,
    options=[{"one_hot": True, "norm": True}],
    rows=["pairs", "nodes"],
    formats=MATRICES,
    stateful=True,
    only={"fp32": "It hashes whole numbers."},
)


def continuous(p, g, weighted=False):
    a = dense.adjacency(g, g.w if weighted else None)
    return (g.x_dst + dense.power(a.sum(1, keepdim=True), -1) * a @ g.x) / 2


WLConvContinuous = Entry(
    "torch_geometric.nn.WLConvContinuous",
    make=lambda: nn.WLConvContinuous(),
    call=lambda conv, g, weighted=False: conv(g.feat, *g.weighted(g.w if weighted else None)),
    reference=continuous,
    options=[{"weighted": True}],
    local=True,
    bipartite=True,
    formats=[] if why_absent("torch-geometric>=2.5") else ["SparseTensor"],
)

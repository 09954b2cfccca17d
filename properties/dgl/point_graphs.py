"""DGL's layers that join nearby points. Each graph is returned as a matrix, since its edges come in any order."""

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness import on_dgl
from gnnrepro.harness.table import Entry, dense

K = 2
NEEDS = {"exclude_self": "dgl>=1.0"}
OTHER_WAY = {"algorithm": "kd-tree", "dist": "cosine", "exclude_self": True}


def matrix(graph):
    return dense.counts(on_dgl.edge_list(graph), graph.num_nodes())


def spread(case):
    """Equally near points come in any order, and each set has to have more than K."""
    return case.features in ("generic", "negative") and min(case.sizes) > K and not case.is_hub


def nearest(x, dist="euclidean", exclude_self=False):
    x = x / x.norm(dim=1, keepdim=True) if dist == "cosine" else x
    ranks = (x[:, None] - x).norm(dim=2).argsort(1).argsort(1) - int(exclude_self)
    return ((ranks >= 0) & (ranks < K)).double()


def keywords(algorithm, dist, exclude_self):
    return {"algorithm": algorithm, "dist": dist, "exclude_self": True} if exclude_self else {}


KNNGraph = Entry(
    "dgl.nn.pytorch.KNNGraph",
    make=lambda: nn.KNNGraph(K),
    call=lambda layer, g, algorithm="", dist="", exclude_self=False: matrix(
        layer(g.x.detach(), **keywords(algorithm, dist, exclude_self))
    ),
    reference=lambda p, g, dist="euclidean", exclude_self=False: nearest(g.x, dist, exclude_self),
    options=[OTHER_WAY],
    needs=NEEDS,
    rows="pairs",
    where=lambda case: spread(case) and not case.parts,
    exempt={"gradient": "A graph has none."},
    only={"fp32": "A rounding can change the ranks."},
)

SegmentedKNNGraph = Entry(
    "dgl.nn.pytorch.SegmentedKNNGraph",
    make=lambda: nn.SegmentedKNNGraph(K),
    call=lambda layer, g, algorithm="", dist="", exclude_self=False: matrix(
        layer(g.x.detach(), g.sizes, **keywords(algorithm, dist, exclude_self))
    ),
    reference=lambda p, g, dist="euclidean", exclude_self=False: torch.block_diag(
        *(nearest(x, dist, exclude_self) for x in g.x.split(g.sizes))
    ),
    options=[OTHER_WAY],
    needs=NEEDS,
    rows="pairs",
    where=spread,
    exempt={"gradient": "A graph has none."},
    only={"fp32": "A rounding can change the ranks."},
)


def call_radius(layer, g, get_distances=False):
    if not get_distances:
        return matrix(layer(g.x))
    graph, distances = layer(g.x, get_distances=True)
    return matrix(graph), distances.new_zeros(g.num_nodes, g.num_nodes).index_put(graph.edges(), distances[:, 0])


def radius(weights, g, p=2, self_loop=False, get_distances=False):
    apart = (g.x[:, None] - g.x).norm(p=p, dim=2)
    near = (apart <= 1.7).double() - (0 if self_loop else torch.eye(g.num_nodes))
    return (near, near * apart) if get_distances else near


RadiusGraph = Entry(
    "dgl.nn.pytorch.RadiusGraph",
    make=lambda **options: nn.RadiusGraph(1.7, **options),
    call=call_radius,
    reference=radius,
    options=[{"p": 1, "self_loop": True, "get_distances": True}],
    rows="pairs",
    where=lambda case: not case.is_hub and not case.parts,
    exempt={"gradient": "A graph has none."},
    only={"fp32": "A rounding can move a point across the radius."},
)

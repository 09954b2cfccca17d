"""PyG's pooling layers that merge nodes along edges. Each node is given the outputs of its cluster."""

import torch
from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, dense
from properties.pyg._sets import built, is_small

ROWS = ["pairs", "pairs", "nodes", "nodes", "nodes"]


def lifted(g, x, edge_index, batch, info):
    """Who shares a cluster, which clusters are joined, whether each is in its graph, and their features."""
    own = info.cluster
    joined = x.new_zeros(len(x), len(x)).index_put(tuple(edge_index.flip(0)), x.new_ones(1), accumulate=True)
    return own[:, None] == own, joined[own][:, own], batch[own] - g.batch, x[own]


def raw_scores(p, g):
    return p.linear("lin", torch.cat([g.x[g.src], g.x[g.dst]], 1))[:, 0]


def contracted(p, g, method="tanh", add_to_edge_score=0.5):
    """Diehl: take edges from the best down, unless an end is taken already."""
    raw = raw_scores(p, g)
    scores = (dense.softmax(raw, g.dst) if method == "softmax" else getattr(torch, method)(raw)) + add_to_edge_score
    together, factors, taken = torch.eye(g.num_nodes), torch.ones(g.num_nodes, 1), set()
    for score, (u, v) in sorted(zip(scores.tolist(), g.edges), reverse=True):
        if not taken & {u, v}:
            taken |= {u, v}
            together[u, v] = together[v, u] = 1
            factors[[u, v]] = score
    joined = together @ dense.adjacency(g) @ together > 0
    return together, joined, 0 * g.batch, factors * (together @ g.x), together @ g.x


def make_edge_pooling(method="tanh", **options):
    scoring = None if method == "softmax" else getattr(nn.EdgePooling, f"compute_edge_score_{method}")
    return nn.EdgePooling(WIDTH, scoring, **options)


def pool_and_unpool(pool, g):
    x, edge_index, batch, info = pool(g.x, g.edge_index, g.batch)
    return (*lifted(g, x, edge_index, batch, info), pool.unpool(x, info)[0])


def has_no_ties(case):
    """Under a softmax, the edges into nodes with one neighbour score alike, so they must not compete."""
    sole = [edge for edge in set(case.edges) if len({u for u, v in case.edges if v == edge[1]}) == 1]
    ends = [node for edge in sole for node in set(edge)]
    is_decided = case.option("method") != "softmax" or len(set(ends)) == len(ends)
    return is_small(case) and case.features in ("generic", "negative") and is_decided


EdgePooling = Entry(
    "torch_geometric.nn.EdgePooling",
    make=make_edge_pooling,
    call=pool_and_unpool,
    reference=contracted,
    options=[
        {"method": "softmax"},
        {"method": "sigmoid", "add_to_edge_score": 0.25, "dropout": 0.5},
        {"dropout": 0.0, "training": True},
    ],
    rows=ROWS,
    where=has_no_ties,
    only={"fp32": "A rounding can change a rank."},
)


def components(p, g, edge_score_method="tanh", threshold=None):
    raw = raw_scores(p, g)[g.src != g.dst]
    scores = raw.log_softmax(0) if edge_score_method == "log_softmax" else getattr(torch, edge_score_method)(raw)
    threshold = {"sigmoid": 0.5}.get(edge_score_method, 0) if threshold is None else threshold
    chosen = dense.counts(g.edge_index[:, g.src != g.dst][:, scores > threshold].t().tolist(), g.num_nodes)
    together = ((chosen + chosen.t() + torch.eye(g.num_nodes)).matrix_power(g.num_nodes) > 0).double()
    return together, together @ dense.adjacency(g) @ together * (1 - together) > 0, 0 * g.batch


METHODS = [{"edge_score_method": "sigmoid"}, {"edge_score_method": "log_softmax", "threshold": -2.3, "dropout": 0.5}]
CLUSTERING = {
    "make": built("ClusterPooling", WIDTH),
    "rows": ROWS,
    "needs": {"": "scipy.sparse"},
    # That softmax is over all the edges that it is given.
    "where": lambda case: is_small(case) and not (case.parts and case.option("threshold")),
}

ClusterPooling = Entry(
    "torch_geometric.nn.ClusterPooling",
    call=lambda pool, g: lifted(g, *pool(g.x, g.edge_index, g.batch)),
    options=METHODS[:1],
    **CLUSTERING,
    only={"fp32": "A rounding can tip a score over the threshold."},
)

# The documentation says which clusters form, and gives no formula for their features.
ClusterPooling_components = Entry(
    "torch_geometric.nn.ClusterPooling",
    call=lambda pool, g: lifted(g, *pool(g.x, g.edge_index, g.batch))[:3],
    reference=components,
    options=[*METHODS, {"dropout": 0.0, "training": True}],
    **CLUSTERING,
    exempt={"gradient": "These outputs are whole numbers."},
    only={"fp32": "A rounding can tip a score over the threshold."},
)

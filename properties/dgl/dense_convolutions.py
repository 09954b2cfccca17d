"""DGL's convolutions on an adjacency matrix, whose rows are destinations."""

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness.table import WIDTH, Entry, Meets, dense
from properties.dgl._layers import FLOAT32_NORM, applied, built, by_both_ends, by_in_degrees, dropped

MEETS = [FLOAT32_NORM]


def matrix(g):
    return dense.counts(g.edges, g.num_nodes, g.num_dst).to(g.device, g.dtype)


def small(case):
    """A hub is only a larger number in the matrix."""
    return not case.is_hub


def graph_conv(p, g, norm="both", activation=None):
    counts = dense.adjacency(g)
    scaled = {"both": by_both_ends(counts), "right": counts / counts.sum(1, keepdim=True).clamp(min=1), "none": counts}
    return applied(activation, scaled[norm] @ g.x @ p["weight"] + p.get("bias", 0))


DenseGraphConv = Entry(
    "dgl.nn.pytorch.DenseGraphConv",
    make=lambda width=4, **options: built(nn.DenseGraphConv, WIDTH, width, **options),
    call=lambda conv, g: conv(matrix(g), g.x),
    reference=graph_conv,
    options=[{"norm": "right", "width": 2, "activation": "tanh"}, {"norm": "none", "bias": False}],
    bipartite=True,
    where=small,
)


def sage(p, g, activation=None, norm=None, feat_drop=0, training=False):
    counts = dense.adjacency(g)
    mean = dropped(counts @ g.x + g.x_dst, feat_drop, training) / (counts.sum(1, keepdim=True) + 1)
    return applied(norm, applied(activation, p.linear("fc", mean)))


DenseSAGEConv = Entry(
    "dgl.nn.pytorch.DenseSAGEConv",
    make=lambda **options: built(nn.DenseSAGEConv, WIDTH, 4, **options),
    call=lambda conv, g: conv(matrix(g), g.feat),
    reference=sage,
    options=[{"activation": "tanh", "norm": "sigmoid", "bias": False}, {"feat_drop": 1.0, "training": True}],
    bipartite=True,
    where=small,
)


def cheb(p, g, lambda_max=1.5):
    identity = torch.eye(g.num_nodes)
    laplacian = identity - by_in_degrees(dense.adjacency(g))
    scaled = 2 * laplacian / (lambda_max or torch.linalg.eigvalsh(laplacian).max()) - identity
    polynomials = [identity, scaled, 2 * scaled @ scaled - identity, 4 * scaled.matrix_power(3) - 3 * scaled]
    return sum(polynomial @ g.x @ weight for polynomial, weight in zip(polynomials, p["W"])) + p.get("bias", 0)


def has_own_eigenvalue(case):
    """It is real on an undirected graph, and one value serves the whole matrix."""
    return case.is_undirected and case.is_simple and not case.parts


DenseChebConv = Entry(
    "dgl.nn.pytorch.DenseChebConv",
    make=lambda **options: nn.DenseChebConv(WIDTH, 2, 4, **options),
    call=lambda conv, g, lambda_max=1.5: conv(matrix(g), g.x, lambda_max),
    reference=cheb,
    options=[{"bias": False}, {"lambda_max": None}],
    where=lambda case: small(case) and (case.option("lambda_max", 1.5) or has_own_eigenvalue(case)),
    meets=[Meets("dense_cheb_conv_eig", when=lambda case: "lambda_max" in case.options)],
)

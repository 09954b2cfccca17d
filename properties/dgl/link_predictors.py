"""DGL's scores for pairs of nodes. The two ends get features of their own, so that a self loop is no special case."""

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness.table import WIDTH, Entry, Meets, each

NO_PAIRS = Meets("embedding_empty_second_derivative", when=lambda case: not case.edges, checks=["second_derivative"])
RELATIONS = 4


def few(case):
    """They read no graph, only a row for each pair."""
    return not case.is_hub and not case.parts


def ends(g):
    return g.edge_values("head", WIDTH), g.edge_values("tail", WIDTH)


def edge_predictor(p, g, op="dot", out_feats=None):
    head, tail = ends(g)
    dot = (head * tail).sum(1, keepdim=True)
    cosine = dot / (head.norm(dim=1) * tail.norm(dim=1))[:, None]
    joined = {"dot": dot, "cos": cosine, "ele": head * tail, "cat": torch.cat([head, tail], 1)}[op]
    return p.linear("linear", joined) if out_feats else joined


EdgePredictor = Entry(
    "dgl.nn.pytorch.EdgePredictor",
    make=lambda op="dot", **options: nn.EdgePredictor(op, WIDTH, **options),
    call=lambda layer, g: layer(*ends(g)),
    reference=edge_predictor,
    options=[{"op": "cos", "out_feats": 2, "bias": True}, {"op": "ele", "out_feats": 2}, {"op": "cat", "out_feats": 2}],
    rows="edges",
    where=lambda case: few(case) and (case.option("op"), case.features) != ("cos", "zeros"),  # Zeros have no cosine.
)


def translated(weights, g, p=1):
    (head, tail), kinds = ends(g), g.edge_labels(RELATIONS)
    apart = head - tail
    if "rel_project.weight" in weights:
        apart = torch.einsum("ei,eio->eo", apart, weights["rel_project.weight"].view(RELATIONS, WIDTH, 2)[kinds])
    return -((apart + weights["rel_emb.weight"][kinds]).abs().pow(p).sum(1) ** (1 / p))


TransE = Entry(
    "dgl.nn.pytorch.TransE",
    make=lambda **options: nn.TransE(RELATIONS, WIDTH, **options),
    call=lambda layer, g: layer(*ends(g), g.edge_labels(RELATIONS)),
    reference=translated,
    options=each(p=[2]),
    rows="edges",
    where=few,
    meets=[NO_PAIRS],
)

TransR = Entry(
    "dgl.nn.pytorch.TransR",
    make=lambda **options: nn.TransR(RELATIONS, 2, WIDTH, **options),
    call=lambda layer, g: layer(*ends(g), g.edge_labels(RELATIONS)),
    reference=translated,
    options=each(p=[2]),
    rows="edges",
    where=few,
    meets=[NO_PAIRS],
)

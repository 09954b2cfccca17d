"""Attention weights in a form that does not depend on the order of the edges."""

import torch

from gnnrepro.harness.table import dense


def attended(g, alpha, values, dst):
    return dense.reduced(alpha[..., None] * values, dst, g.num_dst)


def summarised(g, src, dst, alpha):
    """For each node, the sum of its weights, each times a number that stands for its source."""
    alpha = alpha.flatten(1) if alpha.dim() > 1 else alpha[:, None]
    terms = alpha.double() * g.node_values("tag", 1).double()[src]
    return terms.new_zeros(g.num_dst, terms.size(1)).index_add(0, dst, terms)


def with_attention(g, returned):
    """A layer's output and its summarised weights, which come in the format that the graph was given in."""
    out, weights = returned
    if not isinstance(weights, tuple):
        dst, src, alpha = weights.coo()
    elif weights[0].layout == torch.strided:
        (src, dst), alpha = (weights[0][0], weights[0][1]), weights[1]
    else:
        matrix = weights[0] if weights[0].is_sparse else weights[0].detach().to_sparse_coo()
        (dst, src), alpha = matrix._indices(), weights[1]
    return out, summarised(g, src, dst, alpha)

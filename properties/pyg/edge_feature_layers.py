"""PyG's convolutions whose messages are made from the features of edges."""

import torch
from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, Meets, dense
from properties.pyg._layers import (
    OUT,
    UNEQUAL,
    batch_norm,
    by_head,
    features,
    gcn_matrix,
    leaky,
    of_destinations,
    perceived,
    perceptron,
    sized,
    sources_alone,
    under,
    unit,
)
from properties.pyg._shared_bugs import WEIGHT_GRADIENT, loop_bugs


def call(conv, g, alone=False):
    return sources_alone(conv, g, *g.weighted(g.e)) if alone else conv(features(conv, g), *g.weighted(g.e))


def gine(p, g, eps=0.0, train_eps=False, edge_dim=None):
    messages = (g.x[g.src] + (p.linear("lin", g.e[:, :2]) if edge_dim else g.e)).relu()
    return perceived(p, "nn", (1 + (p["eps"] if train_eps else eps)) * g.x_dst + dense.into_nodes(g, messages))


GINEConv = Entry(
    "torch_geometric.nn.GINEConv",
    make=lambda **options: nn.GINEConv(perceptron(WIDTH), **options),
    call=lambda conv, g: conv(g.feat, *g.weighted(g.e if conv.lin is None else g.e[:, :2])),
    reference=gine,
    options=[{"eps": 0.25}, {"train_eps": True, "edge_dim": 2}],
    local=True,
    bipartite=True,
    formats=["SparseTensor"],
)


def edge_conditioned(p, g, aggr="add", root_weight=True, alone=False):
    messages = torch.einsum("ei,eio->eo", g.x[g.src], by_head(perceived(p, "nn", g.e), WIDTH))
    own = of_destinations(p, "lin", g) if root_weight and not alone else 0
    return own + dense.into_nodes(g, messages, aggr) + p.get("bias", 0)


NNConv = Entry(
    "torch_geometric.nn.NNConv",
    make=lambda in_channels=WIDTH, **options: nn.NNConv(in_channels, OUT, perceptron(WIDTH, WIDTH * OUT), **options),
    call=call,
    reference=edge_conditioned,
    options=[{"aggr": "mean", "in_channels": UNEQUAL, "bias": False}, {"root_weight": False, "alone": True}],
    local=True,
    bipartite=True,
)


def crystal(p, g, channels=WIDTH, dim=0, aggr="add"):
    own = g.x_dst[:, : UNEQUAL[1]] if channels == UNEQUAL else g.x_dst
    z = torch.cat([own[g.dst], g.x[g.src], g.e[:, :dim]], 1)
    softplus = torch.logaddexp(p.linear("lin_s", z), torch.zeros(1))
    out = dense.into_nodes(g, p.linear("lin_f", z).sigmoid() * softplus, aggr)
    return own + (batch_norm(under(p, "bn"), out) if "bn.weight" in p else out)


CGConv = Entry(
    "torch_geometric.nn.CGConv",
    make=lambda channels=WIDTH, **options: nn.CGConv(channels, **options),
    call=lambda conv, g: conv((g.x, g.x_dst[:, :2]), g.edge_index, g.e) if conv.dim else conv(g.feat, g.edge_index),
    reference=crystal,
    options=[{"channels": UNEQUAL, "dim": WIDTH, "aggr": "mean", "batch_norm": True, "bias": False}],
    local=True,
    bipartite=True,
)


def mixture(p, g, separate_gaussians=False, aggr="mean", root_weight=True, alone=False):
    """Monti et al. sum over the kernels. PyG's docstring has a factor 1 / K too, which the weights absorb."""
    e = g.e[:, None, None, None] if separate_gaussians else g.e[:, None]
    kernels = (-0.5 * ((e - p["mu"]) / p["sigma"]).pow(2).sum(-1)).exp()
    if separate_gaussians:
        messages = torch.einsum("eiok,iok,ei->eo", kernels, p["g"].view(WIDTH, OUT, 2), g.x[g.src])
    else:
        messages = torch.einsum("ek,iko,ei->eo", kernels, p["g"].view(WIDTH, 2, OUT), g.x[g.src])
    own = of_destinations(p, "root", g) if root_weight and not alone else 0
    return own + dense.into_nodes(g, messages, aggr) + p.get("bias", 0)


GMMConv = Entry(
    "torch_geometric.nn.GMMConv",
    make=sized("GMMConv", dim=WIDTH, kernel_size=2),
    call=call,
    reference=mixture,
    options=[
        {"separate_gaussians": True, "aggr": "add", "in_channels": UNEQUAL, "bias": False},
        {"in_channels": -1},
        {"root_weight": False},
    ],
    local=True,
    bipartite=True,
    positive=["sigma"],
    meets=[Meets("gmm_conv_without_root", when=lambda case: case.option("root_weight") is False)],
)


def pathfinder(p, g, add_self_loops=True, normalize=True):
    weights = p.linear("mlp.2", p.linear("mlp.0", g.e).relu()).sigmoid()[:, 0]
    return gcn_matrix(g, weights, add_self_loops, normalize) @ p.linear("lin", g.x) + p.get("bias", 0)


PDNConv = Entry(
    "torch_geometric.nn.PDNConv",
    make=sized("PDNConv", edge_dim=WIDTH, hidden_channels=2),
    call=call,
    reference=pathfinder,
    options=[{"add_self_loops": False}, {"normalize": False, "bias": False}],
    formats=["SparseTensor"],
    # At large features the sigmoid underflows, and leaves a degree of 0 to divide by.
    where=lambda case: case.features != "large",
    meets=[*loop_bugs(weighted=bool), WEIGHT_GRADIENT],
)


def deeper(p, g, aggr="softmax", t=1.0, exponent=1.0, eps=1e-7, edge_dim=None, norm="batch", num_layers=2, **more):
    def widened(name, rows):
        return p.linear(name, rows) if f"{name}.weight" in p else rows

    messages = (widened("lin_src", g.x)[g.src] + (widened("lin_edge", g.e) if edge_dim else 0)).relu() + eps
    pools = {
        "softmax": lambda rows: ((rows * t).softmax(0) * rows).sum(0),
        "power": lambda rows: rows.pow(exponent).mean(0).pow(1 / exponent),
    }
    hows = [aggr] if isinstance(aggr, str) else aggr
    out = widened("lin_aggr_out", torch.cat([dense.into_nodes(g, messages, pools.get(how, how)) for how in hows], 1))
    if more.get("msg_norm"):
        out = unit(out) * g.x_dst.norm(dim=1, keepdim=True) * p["msg_norm.scale"]
    out, stride = out + of_destinations(p, "lin_dst", g), 4 if norm else 3
    for at in range(0, stride * (num_layers - 1), stride):
        out, scales = p.linear(f"mlp.{at}", out), under(p, f"mlp.{at + 1}")
        if norm == "layer":
            out = torch.nn.functional.layer_norm(out, out.shape[1:], scales["weight"], scales["bias"])
        out = (batch_norm(scales, out) if norm == "batch" else out).relu()
    return p.linear(f"mlp.{stride * (num_layers - 1)}", out)


GENConv = Entry(
    "torch_geometric.nn.GENConv",
    make=lambda exponent=1.0, **options: sized("GENConv")(p=exponent, **options),
    call=lambda conv, g: conv(features(conv, g), g.edge_index, g.e if hasattr(conv, "lin_edge") else None),
    reference=deeper,
    options=[
        {"t": 0.5, "edge_dim": WIDTH, "norm": "layer", "bias": True, "in_channels": UNEQUAL, "expansion": 1},
        {"aggr": "power", "exponent": 2.0, "eps": 0.25, "norm": None, "num_layers": 3},
        {"aggr": ["add", "mean"], "eps": 0.25, "msg_norm": True, "learn_msg_scale": True, "num_layers": 1},
    ],
    local=True,
    bipartite=True,
    meets=[Meets("normalize_zero_rows_half", when=lambda case: case.option("msg_norm") and 0 in case.in_degrees)],
)


def general(p, g, aggr="add", directed_msg=True, heads=1, attention=False, attention_type="additive", **more):
    def message(far, near):
        own = 0 if directed_msg else p.linear("lin_msg_i", near)
        return by_head(
            p.linear("lin_msg", far) + own + (p.linear("lin_edge", g.e) if "lin_edge.weight" in p else 0), heads
        )

    messages = message(g.x[g.src], g.x_dst[g.dst])
    if attention:
        other = p["att_msg"] if attention_type == "additive" else message(g.x_dst[g.dst], g.x[g.src]) / OUT**0.5
        messages = messages * dense.softmax(leaky((messages * other).sum(2, keepdim=True)), g.dst)
    out = dense.into_nodes(g, messages, aggr).mean(1) + of_destinations(p, "lin_self", g)
    return unit(out) if more.get("l2_normalize") else out


GeneralConv = Entry(
    "torch_geometric.nn.GeneralConv",
    make=sized("GeneralConv"),
    call=lambda conv, g: conv(features(conv, g), g.edge_index, g.e if conv.in_edge_channels else None),
    reference=general,
    options=[
        {"attention": True, "heads": 2, "in_edge_channels": WIDTH, "in_channels": UNEQUAL, "l2_normalize": True},
        {"attention": True, "attention_type": "dot_product", "directed_msg": False, "aggr": "mean", "bias": False},
    ],
    local=True,
    bipartite=True,
)

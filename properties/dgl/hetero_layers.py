"""DGL's layers that take a dict of node types."""

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness.table import WIDTH, Entry, dense, each
from gnnrepro.harness.table.typed import NODE_TYPES, RELATIONS
from properties.dgl._layers import AUTOCAST

# Type `a` receives the relations 0 and 3, and type `b` the others.
INTO = {"a": (0, 3), "b": (1, 2, 4)}


def first_less_the_last(outputs, node_type):
    return outputs[0] - outputs[-1] * (2 if node_type == "a" else 3)


def make_hetero_conv(aggregate="sum", canonical=False):
    """The wrapper has to let GraphConv take nodes without in-edges."""
    layers = {key if canonical else key[1]: nn.GraphConv(WIDTH, 2, norm="none") for key in RELATIONS}
    return nn.HeteroGraphConv(layers, first_less_the_last if aggregate == "own" else aggregate)


def call_hetero_conv(conv, g, aggregate="sum", given="dict"):
    typed, extra = g.typed, {}
    inputs = (typed.x, typed.split_destinations(g.x_dst)) if given == "pair" else typed.x
    if given != "dict":
        weights = {key[1]: rows for key, rows in typed.split_edges(g.w).items()}
        extra["mod_args"] = {name: (None, weights[name]) for name in "rs"}
        extra["mod_kwargs"] = {name: {"edge_weight": weights[name]} for name in "tuv"}
    out = conv(typed.dgl, inputs, **extra)
    if aggregate == "stack":
        out = {kind: rows[:, 0] - rows[:, -1] * (2 if kind == "a" else 3) for kind, rows in out.items()}
    return typed.join_nodes(out, 2)


def hetero_conv(p, g, aggregate="sum", given="dict"):
    def relation(number):
        key, taken = RELATIONS[number], (g.typed.edge_type == number) * (1.0 if given == "dict" else g.w)
        weight, bias = (p[f"mods.{key[1]}.{name}", f"mods.{key}.{name}"] for name in ("weight", "bias"))
        return dense.adjacency(g, taken) @ g.x @ weight + bias

    def joined(kind):
        outputs = torch.stack([relation(number) for number in INTO[kind]])
        if aggregate in ("own", "stack"):
            return first_less_the_last(outputs, kind)
        return dense.reduced(outputs, [0] * len(outputs), 1, aggregate)[0]

    return torch.where(g.typed.node_type[:, None] == 0, joined("a"), joined("b"))


HeteroGraphConv = Entry(
    "dgl.nn.pytorch.HeteroGraphConv",
    make=make_hetero_conv,
    call=call_hetero_conv,
    reference=hetero_conv,
    options=[
        {"aggregate": "max", "given": "pair"},
        {"aggregate": "min", "given": "weighted"},
        {"aggregate": "mean", "canonical": True},
        *each(aggregate=["stack", "own"]),
    ],
    needs={"": "dgl>=0.8", "canonical": "dgl>=1.0"},  # Before 0.8, a relation without edges was left out.
    where=lambda case: not case.is_hub,
    local=True,
    meets=[AUTOCAST],
)

KEYS = {"a": "a", "b": ("b", "v", "b")}  # A key may be a tuple.


def by_type(g, rows):
    return torch.where(g.typed.node_type[:, None] == 0, *(rows(KEYS[kind]) for kind in NODE_TYPES))


def call_on_types(layer, g, rows):
    out = layer({KEYS[kind]: part for kind, part in g.typed.split_nodes(rows).items()})
    return g.typed.join_nodes({kind: out[key] for kind, key in KEYS.items()}, 2)


HeteroLinear = Entry(
    "dgl.nn.pytorch.HeteroLinear",
    make=lambda **options: nn.HeteroLinear(dict.fromkeys(KEYS.values(), WIDTH), 2, **options),
    call=lambda layer, g: call_on_types(layer, g, g.x),
    reference=lambda p, g: by_type(g, lambda key: p.linear(f"linears.{key}", g.x)),
    options=each(bias=[False]),
    where=lambda case: not case.is_hub,
)


def embedded(p, g):
    tables = {key: p[f"embeds.{key}.weight"] for key in KEYS.values()}
    return by_type(g, lambda key: tables[key][g.node_labels(3)]), tables[KEYS["b"]]


HeteroEmbedding = Entry(
    "dgl.nn.pytorch.HeteroEmbedding",
    make=lambda: nn.HeteroEmbedding(dict(zip(KEYS.values(), (3, 4))), 2),
    call=lambda layer, g: (call_on_types(layer, g, g.node_labels(3)), 1 * layer.weight[KEYS["b"]]),
    reference=embedded,
    rows=["nodes", "all"],
    where=lambda case: not case.is_hub and case.features == "generic",
    only={"fp32": "It only looks rows up."},
)

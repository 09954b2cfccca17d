"""DGL's graph transformer layers and encoders. They take padded batches, so a case only decides the number of nodes."""

import math

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness.table import Entry, Meets
from properties.dgl._layers import dropped, layer_norm

BATCH, HEADS, SIZE = 2, 2, 6
FROZEN_PADDING = {"gradient": "The row for padding is frozen, though it is in the output."}
NO_GRAPH = dict.fromkeys(("relabel", "reorder"), "It reads no graph.")
# In DGL 1.0 they took graphs, and had other weights.
CURRENT = {"": "dgl>=1.1.2"}


def one_graph(case):
    return len(case.edges) in (0, 5) and not case.is_hub and not case.parts


def nodes(g):
    return g.values("nodes", BATCH, g.num_nodes, SIZE)


def pairs(g, *shape):
    return g.values("pairs", BATCH, g.num_nodes, g.num_nodes, *shape)


def whole_numbers(g, low, high, *shape):
    return (torch.arange(torch.Size(shape).numel(), device=g.device) ** 2 // 3 % (high - low + 1) + low).view(shape)


def hidden(g):
    """A mask that is not symmetric, and leaves each node itself to attend to."""
    count = g.num_nodes
    return (whole_numbers(g, 0, 2, BATCH, count, count) == 1) & ~torch.eye(count, dtype=torch.bool, device=g.device)


def call_attention(layer, g, plain=False):
    return layer(nodes(g)) if plain else layer(nodes(g), pairs(g, HEADS), hidden(g))


def attention(p, prefix, g, x, plain=False, attn_bias_type="add", attn_drop=0, training=False):
    query, key, value = (p.linear(f"{prefix}{kind}_proj", x).view(BATCH, g.num_nodes, HEADS, -1) for kind in "qkv")
    scores = torch.einsum("bihd,bjhd->bijh", query, key) / (SIZE / HEADS) ** 0.5
    if not plain:
        scores = scores + pairs(g, HEADS) if attn_bias_type == "add" else scores * pairs(g, HEADS)
        scores = scores.masked_fill(hidden(g)[..., None], -math.inf)
    weights = dropped(scores.softmax(2), attn_drop, training)
    return p.linear(f"{prefix}out_proj", torch.einsum("bijh,bjhd->bihd", weights, value).flatten(2))


BiasedMHA = Entry(
    "dgl.nn.pytorch.BiasedMHA",
    make=lambda **options: nn.BiasedMHA(SIZE, HEADS, **options),
    call=call_attention,
    reference=lambda p, g, bias=True, **options: attention(p, "", g, nodes(g), **options),
    options=[{"attn_bias_type": "mul"}, {"plain": True, "bias": False}, {"attn_drop": 1.0, "training": True}],
    rows="all",
    where=one_graph,
    exempt=NO_GRAPH,
    needs=CURRENT,
)


def graphormer(p, g, norm_first=False, attn_bias_type="add", dropout=0, training=False):
    def residual(norm, x, step):
        change = dropped(step(layer_norm(p, norm, x) if norm_first else x), dropout, training)
        return x + change if norm_first else layer_norm(p, norm, x + change)

    x = residual("attn_layer_norm", nodes(g), lambda x: attention(p, "attn.", g, x, attn_bias_type=attn_bias_type))
    return residual("ffn_layer_norm", x, lambda x: p.linear("ffn.3", p.linear("ffn.0", x).relu()))


GraphormerLayer = Entry(
    "dgl.nn.pytorch.GraphormerLayer",
    make=lambda **options: nn.GraphormerLayer(SIZE, 4, HEADS, **options),
    call=call_attention,
    reference=graphormer,
    options=[{"norm_first": True, "attn_bias_type": "mul"}, {"dropout": 1.0, "training": True}],
    rows="all",
    where=one_graph,
    exempt=NO_GRAPH,
    needs=CURRENT,
    meets=[Meets("layer_norm_under_cpu_autocast")],
)

EGTLayer = Entry(
    "dgl.nn.pytorch.EGTLayer",
    make=lambda **options: nn.EGTLayer(SIZE, 3, HEADS, 1, **options),
    call=lambda layer, g, masked=True: layer(nodes(g), pairs(g, 3), hidden(g).to(g.dtype) * -1e4 if masked else None),
    options=[
        {"masked": False, "edge_update": False, "dropout": 0.5, "attn_dropout": 0.5},
        {"dropout": 0.0, "training": True},
    ],
    rows="all",
    where=one_graph,
    exempt=NO_GRAPH,
    meets=[Meets("layer_norm_under_cpu_autocast")],
)


def degrees(g, direction):
    both = whole_numbers(g, 0, 4, 2, BATCH, g.num_nodes)
    return both if direction == "both" else both[0]


def degree_encoder(p, g, direction="both"):
    rows = degrees(g, direction).clamp(max=2)
    return (
        p["encoder1.weight"][rows[0]] + p["encoder2.weight"][rows[1]]
        if direction == "both"
        else p["encoder.weight"][rows]
    )


DegreeEncoder = Entry(
    "dgl.nn.pytorch.DegreeEncoder",
    make=lambda direction="both": nn.DegreeEncoder(2, 4, direction),
    call=lambda layer, g, direction="both": layer(degrees(g, direction)),
    reference=degree_encoder,
    options=[{"direction": "in"}, {"direction": "out"}],
    rows="all",
    where=one_graph,
    exempt={**NO_GRAPH, **FROZEN_PADDING},
    needs=CURRENT,
    only={"fp32": "It only looks rows up."},
)


def distances(g, low):
    return whole_numbers(g, low, 3, BATCH, g.num_nodes, g.num_nodes)


SpatialEncoder = Entry(
    "dgl.nn.pytorch.SpatialEncoder",
    make=lambda: nn.SpatialEncoder(1, HEADS),
    call=lambda layer, g: layer(distances(g, -1)),
    reference=lambda p, g: p["embedding_table.weight"][distances(g, -1).clamp(max=1) + 1],
    rows="all",
    where=one_graph,
    exempt={**NO_GRAPH, **FROZEN_PADDING},
    needs=CURRENT,
    only={"fp32": "It only looks rows up."},
)


def path_encoder(p, g):
    summed = (pairs(g, 2, 3)[..., None, :] * p["embedding_table.weight"].view(2, 4, 3)).sum((3, 5))
    return summed / distances(g, 0).clamp(1, 2)[..., None]


PathEncoder = Entry(
    "dgl.nn.pytorch.PathEncoder",
    make=lambda: nn.PathEncoder(2, 3, 4),
    call=lambda layer, g: layer(distances(g, 0), pairs(g, 2, 3)),
    reference=path_encoder,
    rows="all",
    where=one_graph,
    exempt=NO_GRAPH,
    needs=CURRENT,
)

SpatialEncoder3d = Entry(
    "dgl.nn.pytorch.SpatialEncoder3d",
    make=lambda: nn.SpatialEncoder3d(3, HEADS, max_node_type=2),
    call=lambda layer, g, typed=True: layer(
        g.values("position", BATCH, g.num_nodes, 3), whole_numbers(g, 0, 1, BATCH, g.num_nodes) if typed else None
    ),
    options=[{"typed": False}],
    rows="all",
    where=one_graph,
    exempt={**NO_GRAPH, **FROZEN_PADDING},
    needs=CURRENT,
)


def make_lap_pos_encoder(model_type="DeepSet", num_layer=3, **options):
    return nn.LapPosEncoder(model_type, num_layer, 3, 4, **options)


def spectrum(g):
    """The last frequency is padding, as it is for a small graph."""
    padding = g.ids([0, 0, 1]).bool()
    return [g.node_values(name, 3).masked_fill(padding, math.nan) for name in ("eigenvalues", "eigenvectors")]


LapPosEncoder = Entry(
    "dgl.nn.pytorch.LapPosEncoder",
    make=make_lap_pos_encoder,
    call=lambda layer, g: layer(*spectrum(g)),
    options=[
        {"num_layer": 1, "batch_norm": True, "num_post_layer": 3},
        {"model_type": "Transformer", "num_layer": 1, "n_head": 2, "num_post_layer": 1},
    ],
    where=one_graph,
    only={"fp32": "It casts its input to float32."},
    meets=[Meets("lap_pos_encoder_backward", when=lambda case: "model_type" not in case.options)],
)

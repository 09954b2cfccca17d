"""DGL's modules that join other layers, or their outputs."""

import dgl
import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness.table import WIDTH, Entry, dense, each
from properties.dgl._layers import lstm


def no_hub(case):
    return not case.is_hub


def layer_outputs(g):
    return [g.node_values(f"layer{layer}", WIDTH) for layer in range(3)]


def jumping_knowledge(p, g, mode="cat"):
    steps = torch.stack(layer_outputs(g))
    if mode != "lstm":
        return steps.max(0)[0] if mode == "max" else torch.cat(list(steps), 1)
    states = torch.cat([lstm(p, steps), lstm(p, steps.flip(0), "l0_reverse").flip(0)], -1)
    return (p.linear("att", states).softmax(0) * steps).sum(0)


JumpingKnowledge = Entry(
    "dgl.nn.pytorch.JumpingKnowledge",
    make=lambda **options: nn.JumpingKnowledge(in_feats=WIDTH, num_layers=3, **options),
    call=lambda layer, g: layer(layer_outputs(g)),
    reference=jumping_knowledge,
    options=each(mode=["max", "lstm"]),
    where=lambda case: no_hub(case) and not case.parts,
)


class Step(torch.nn.Module):
    """A linear map of the sum over in-edges, scaled by any further features, which it can hand on."""

    def __init__(self, hands_on=False):
        super().__init__()
        self.linear, self.hands_on = torch.nn.Linear(WIDTH, WIDTH), hands_on

    def forward(self, graph, x, scale=None):
        source, destination = (end.long() for end in graph.edges())
        out = self.linear(torch.zeros_like(x).index_add(0, destination, x[source])).to(x.dtype)
        out = out if scale is None else out * scale
        return (out, scale) if self.hands_on else out


def sequential(p, g, graphs=False):
    """The first two steps get the scale. With a list of graphs, the second is reversed."""
    counts, scale = dense.adjacency(g), g.node_values("scale", WIDTH)
    out = p.linear("0.linear", counts @ g.x) * scale
    out = p.linear("1.linear", (counts.t() if graphs else counts) @ out) * scale
    return p.linear("2.linear", counts @ out)


Sequential = Entry(
    "dgl.nn.pytorch.Sequential",
    make=lambda: nn.Sequential(Step(hands_on=True), Step(), Step()),
    call=lambda layers, g, graphs=False: layers(
        [g.dgl, dgl.reverse(g.dgl), g.dgl] if graphs else g.dgl, g.x, g.node_values("scale", WIDTH)
    ),
    reference=sequential,
    options=each(graphs=[True]),
    where=no_hub,
    only={"fp32": "It computes nothing itself."},
)


def reversible_inputs(g, groups, scaled):
    names = ("wide", "scale") if scaled else ("wide",)
    return [g.node_values(name, groups * WIDTH).detach().clone().requires_grad_() for name in names]


def call_reversible(layer, g, groups=2, scaled=False):
    """Returns the gradients too: it refuses `autograd.grad`, and frees its input and output as it goes."""
    leaves = reversible_inputs(g, groups, scaled)
    layer.zero_grad()
    out = layer(g.dgl, *(leaf.clone() for leaf in leaves))
    kept = out.detach().clone()
    (out * kept).sum().backward()
    return (layer.gnn_modules[0].linear.weight.grad.clone(), kept, *(leaf.grad for leaf in leaves))


@torch.enable_grad()
def reversible(p, g, groups=2, scaled=False):
    leaves, weight = reversible_inputs(g, groups, scaled), p["gnn_modules.0.linear.weight"].clone().requires_grad_()
    p["gnn_modules.0.linear.weight"] = weight
    parts, scales = leaves[0].chunk(groups, 1), leaves[1].chunk(groups, 1) if scaled else [1] * groups
    found = [sum(parts[1:])]
    for group, (part, scale) in enumerate(zip(parts, scales)):
        found.append(part + p.linear(f"gnn_modules.{group}.linear", dense.adjacency(g) @ found[-1]) * scale)
    out = torch.cat(found[1:], 1)
    by_weight, *by_inputs = torch.autograd.grad(out.pow(2).sum() / 2, [weight, *leaves])
    return (by_weight, out, *by_inputs)


GroupRevRes = Entry(
    "dgl.nn.pytorch.GroupRevRes",
    make=lambda groups=2: nn.GroupRevRes(Step(), groups),
    call=call_reversible,
    reference=reversible,
    options=[{"groups": 3, "scaled": True}],
    rows=["all", "nodes", "nodes", "nodes"],
    where=lambda case: no_hub(case) and case.features != "large",
    exempt={"gradient": "Its gradients are among the outputs."},
    only={"fp32": "It rebuilds its input by subtraction, which needs the digits."},
)

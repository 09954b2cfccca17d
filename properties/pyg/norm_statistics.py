"""What PyG's normalisations start from, and the statistics that they keep."""

from copy import deepcopy

import torch
from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, Meets, dense
from properties.pyg._sets import built, is_small

NO_GRADIENT = {"gradient": "Statistics have none."}


def steps(g):
    return [g.x, 2 * g.x + 1]


def trained(norm, g, *others):
    norm = deepcopy(norm).train()
    for x in steps(g):
        norm(x, *others)
    return tuple(value for name, value in norm.state_dict().items() if "running" in name)


def running(mean, variance, seen, momentum, unbiased=True):
    """`seen` has the sets of rows of each step. Without a momentum, all steps count alike."""
    for step, sets in enumerate(seen, 1):
        share = momentum or 1 / step
        mean = mean + share * (sum(rows.mean(0) for rows in sets) / len(sets) - mean)
        variance = variance + share * (sum(rows.var(0, unbiased) for rows in sets) / len(sets) - variance)
    return mean, variance


def has_variances(case):
    return is_small(case) and min(case.sizes) > 1


BatchNorm_statistics = Entry(
    "torch_geometric.nn.BatchNorm",
    make=built("BatchNorm", WIDTH),
    call=lambda norm, g: trained(norm, g),
    reference=lambda p, g, momentum=0.1: running(
        p["module.running_mean"], p["module.running_var"], [[x] for x in steps(g)], momentum
    ),
    options=[{"momentum": None}],
    rows="all",
    where=has_variances,
    exempt=NO_GRADIENT,
)


def instance_statistics(p, g, momentum=0.1, batched=True):
    seen = [x.split(g.sizes) if batched else [x] for x in steps(g)]
    return running(p["running_mean"], p["running_var"], seen, momentum)


InstanceNorm_statistics = Entry(
    "torch_geometric.nn.InstanceNorm",
    make=built("InstanceNorm", WIDTH, track_running_stats=True),
    call=lambda norm, g, batched=True: trained(norm, g, g.batch if batched else None),
    reference=instance_statistics,
    options=[{"momentum": 0.25}, {"momentum": 0.25, "batched": False}],
    rows="all",
    where=has_variances,
    exempt=NO_GRADIENT,
)


def hetero_statistics(p, g, momentum=0.1):
    """The last types have no nodes, and keep their statistics. A type may have one node, so the variance is biased."""
    types, found = g.node_labels(2), []
    for kind, before in enumerate(zip(p["running_mean"], p["running_var"])):
        seen = [[x[types == kind]] for x in steps(g) if kind in types]
        found.append(running(*before, seen, momentum, unbiased=False))
    return tuple(map(torch.stack, zip(*found)))


HeteroBatchNorm_statistics = Entry(
    "torch_geometric.nn.HeteroBatchNorm",
    make=built("HeteroBatchNorm", WIDTH, 4),
    call=lambda norm, g: trained(norm, g, g.node_labels(2)),
    reference=hetero_statistics,
    options=[{"momentum": None}],
    rows="all",
    where=is_small,
    exempt=NO_GRADIENT,
)

# The table sets every weight, so no other entry sees these.
INITIAL = {
    "BatchNorm": ([2], {}, {"weight": 1, "running_var": 1}),
    "HeteroBatchNorm": ([2, 2], {}, {"weight": 1, "running_var": 1}),
    "InstanceNorm": ([2], {"affine": True, "track_running_stats": True}, {"weight": 1, "running_var": 1}),
    "LayerNorm": ([2], {}, {"weight": 1}),
    "HeteroLayerNorm": ([2, 2], {}, {"weight": 1}),
    "GraphNorm": ([2], {}, {"weight": 1, "mean_scale": 1}),
    "MessageNorm": ([], {}, {"scale": 1}),
    "SoftmaxAggregation": ([], {"t": 0.5, "learn": True}, {"t": 0.5}),
    "PowerMeanAggregation": ([], {"p": 2.0, "learn": True}, {"p": 2}),
}


def distances_from_initial(g, layer="BatchNorm"):
    """As built, and after a reset. What `INITIAL` does not name starts at zero."""
    sizes, options, right = INITIAL[layer]
    new, used = (getattr(nn, layer)(*sizes, **options).to(g.device) for _ in range(2))
    for value in used.state_dict().values():
        value.fill_(7)
    used.reset_parameters()
    values = [*new.state_dict().items(), *used.state_dict().items()]
    return max(float((value - right.get(name.rpartition(".")[2], 0)).abs().max()) for name, value in values)


reset_parameters = Entry(
    "torch_geometric.nn.norm",
    call=distances_from_initial,
    reference=lambda g: 0,
    options=[{"layer": name} for name in list(INITIAL)[1:]],
    needs={f"layer={name}": f"torch_geometric.nn.{name}" for name in INITIAL},
    rows="all",
    where=lambda case: case.num_nodes == 1 and case.features == "generic",
    exempt={"gradient": "It takes no input."},
    only={"fp32": "Nothing is computed."},
)


def group_distance_ratio_by_formula(g, classes=2):
    members = dense.one_hot(torch.arange(g.num_nodes) % classes, classes)
    members = members / members.sum(0)
    means = members.t() @ (g.x[:, None] - g.x).norm(dim=2) @ members
    return (means.sum() - means.trace()) / (classes - 1) ** 2 / (means.trace() / classes + 1e-5)


group_distance_ratio = Entry(
    "torch_geometric.nn.DiffGroupNorm.group_distance_ratio",
    call=lambda g, classes=2: nn.DiffGroupNorm.group_distance_ratio(g.x, g.ids(range(g.num_nodes)) % classes),
    reference=group_distance_ratio_by_formula,
    options=[{"classes": 3}],
    rows="all",
    where=lambda case: is_small(case) and case.num_nodes > 3,
    exempt={"gradient": "It returns a Python number.", "relabel": "The classes go by position."},
    only={"fp32": "It is a metric, and no part of a model."},
    meets=[Meets("group_distance_ratio_too_small", when=lambda case: case.option("classes"), checks=["value"])],
)

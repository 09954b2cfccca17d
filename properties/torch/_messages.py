"""Rows and indices in the shapes for which torch has kernels of their own."""

import torch

from gnnrepro.harness.table import WIDTH, Meets

WIDE = 16  # From this many columns on, a CPU copies or adds whole rows.
NAMES = {"amax": "max", "amin": "min", "prod": "mul"}


def messages(g, width=WIDTH):
    """The last column is positive, so that a hub's sum grows. A width of 0 is a vector."""
    return torch.cat([g.edge_values("e", width - 1), g.w[:, None]], 1) if width > 1 else _column(g.e, width)


def of_sources(g, width=WIDTH):
    return g.node_values("x", width) if width else g.node_values("x")


def of_destinations(g, width=WIDTH):
    return g.destination_values("initial", width) if width else g.destination_values("initial")


def spread(index, rows, form="expanded"):
    """An index with the shape of `rows`."""
    index = index.view(-1, *[1] * (rows.dim() - 1)).expand(-1, *rows.shape[1:])
    return index.contiguous() if form == "contiguous" else index


def along(dim, operator, *tensors):
    """`operator(dim, *tensors)`, with the first dimension of each moved to `dim` and back."""
    return operator(dim, *(tensor.transpose(0, dim) for tensor in tensors)).transpose(0, dim)


def on_a_hub(report, label=""):
    return Meets(report, label, when=lambda case: case.is_hub, checks=["precision", "sampled"])


def without_edges(report, label=""):
    return Meets(report, label, when=lambda case: case.has_edgeless_part)


def is_small(case):
    return not case.is_hub


def products_are_finite(case):
    return case.option("reduce") != "prod" or not case.is_hub


def _column(rows, width):
    return rows[:, :1] if width else rows[:, 0]

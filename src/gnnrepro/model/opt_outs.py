"""The kinds of reason for which a report leaves out a part of an axis."""

from __future__ import annotations

from gnnrepro.model.cells import AXES

# Each with the axes that it can excuse. docs/writing-a-report.md describes them.
KINDS = {
    "No floats": ("precision",),
    "Fixed dtype": ("precision",),
    "No graph": ("sampler",),
    "Whole graph": ("sampler",),
    "The sampler": ("sampler",),
    "One device": ("device",),
    "Not computed": tuple(AXES),
    "Other bug": tuple(AXES),
}


def axis_of(setting: str) -> str:
    return next(axis for axis, settings in AXES.items() if setting in settings)


def kind_of(setting: str, reason: str) -> str:
    """Empty unless the reason starts with a kind that fits the setting's axis."""
    kind = reason.partition(": ")[0]
    return kind if axis_of(setting) in KINDS.get(kind, ()) else ""

"""The kinds of reason for which a report leaves out a part of an axis."""

from __future__ import annotations

from typing import Mapping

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
    "Usage mistake": tuple(AXES),
}
# For each axis of which a mistake's own `only` says nothing.
OF_A_MISTAKE = {
    "cpu": "Usage mistake: the call is as wrong on any device.",
    "fp32": "Usage mistake: the call is as wrong in any precision.",
    "full": "Usage mistake: the call is as wrong wherever its input comes from.",
}


def axis_of(setting: str) -> str:
    return next(axis for axis, settings in AXES.items() if setting in settings)


def of_a_mistake(own: Mapping[str, str]) -> dict[str, str]:
    stated = set(map(axis_of, own))
    return {**{setting: why for setting, why in OF_A_MISTAKE.items() if axis_of(setting) not in stated}, **own}


def kind_of(setting: str, reason: str) -> str:
    """Empty unless the reason starts with a kind that fits the setting's axis."""
    kind = reason.partition(": ")[0]
    return kind if axis_of(setting) in KINDS.get(kind, ()) else ""

"""Cells by name, such as `cpu-fp16-sampled`."""

from __future__ import annotations

from itertools import product
from typing import Collection, Iterable

AXES = {
    "device": ("cpu", "cuda"),
    "precision": ("fp32", "fp16", "bf16", "amp"),
    "sampler": ("full", "sampled"),
}
SETTINGS = tuple(setting for settings in AXES.values() for setting in settings)


class CellName(str):
    """It is stored and compared as its text. A test that has no cell has the empty one."""

    def __init__(self, text: str) -> None:
        self.settings = self.device, self.precision, self.sampler = (*text.split("-"), "", "")[:3]
        self.on_gpu, self.sampled = self.device == "cuda", self.sampler == "sampled"


CELLS = {name: CellName(name) for name in map("-".join, product(*AXES.values()))}


def cells_within(settings: Collection[str] = ()) -> list[CellName]:
    """Every cell, with an axis narrowed if any of its settings is named."""
    narrowed = ([setting for setting in axis if setting in settings] or axis for axis in AXES.values())
    return [CELLS["-".join(cell)] for cell in product(*narrowed)]


def cell_matches(cell: str, patterns: Iterable[str]) -> bool:
    """A pattern is part of a cell's name: `fp16`, or `cpu-amp`."""
    return any(set(pattern.split("-")) <= set(cell.split("-")) for pattern in patterns)


def check_settings(patterns: Iterable[str]) -> None:
    for pattern in patterns:
        if not any(cell_matches(cell, [pattern]) for cell in CELLS):
            raise ValueError(f"`{pattern}` matches no cell; the settings are {', '.join(SETTINGS)}")

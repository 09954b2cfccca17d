"""The names and weights that changed between releases, as `benchmarks/library_changes` measured them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from packaging.version import Version

from gnnrepro.model.packages import package_name

CHANGES = Path(__file__).with_suffix(".json")
CALLED = {"dgl": "DGL", "torch_geometric": "PyG"}


@dataclass(frozen=True)
class Span:
    """Those of a library's measured releases that have something."""

    library: str
    releases: tuple[str, ...]

    @staticmethod
    def read(library: str, text: str) -> "Span":
        """From a text such as `0.4.1-0.6.0 1.0.4`."""
        ends = [(Version(run.partition("-")[0]), Version(run.rpartition("-")[2])) for run in text.split()]
        within = (each for each in measured(library) if any(first <= Version(each) <= last for first, last in ends))
        return Span(library, tuple(within))

    def __str__(self) -> str:
        first, last = self.releases[0], self.releases[-1]
        return f"{CALLED[self.library]} {first}" + f" to {last}" * (first != last)

    @property
    def before(self) -> str:
        """The measured release that comes just before, if there is one."""
        return ["", *measured(self.library)][measured(self.library).index(self.releases[0])]

    @property
    def after(self) -> str:
        return [*measured(self.library), ""][measured(self.library).index(self.releases[-1]) + 1]

    def all_others(self) -> dict[str, str]:
        """As a symptom's `on`. It leaves out only what was measured, since a release in between may go either way."""
        return {package_name(self.library): ",".join(f"!={each}" for each in self.releases)}


def measured(library: str) -> list[str]:
    return list(_changes()["releases"][library].split())


def span_of(holder: str, name: str) -> Span | None:
    """Of a name in a module or a class, such as `dgl.function` or `dgl:DGLGraph`, if some releases lack it.

    A submodule is `name.py`.
    """
    library = holder.partition(":")[0].partition(".")[0]
    spans = (text for text, names in _changes().get(f"names {holder}", {}).items() if name in names.split())
    return next((Span.read(library, text) for text in spans), None)


def successor_of(holder: str, name: str) -> str:
    """The module that offers it in the newest release, or else the same name spelt a little differently."""
    return str(_changes().get(f"successors {holder}", {}).get(name, ""))


def layers() -> Iterator[tuple[str, dict[Span, dict[str, list[int]]]]]:
    """Each layer whose keys changed, with the shapes of those keys in each span of releases."""
    for key, spans in _changes().items():
        if key.startswith("weights "):
            library, _, layer = key.removeprefix("weights ").partition(":")
            yield layer, {Span.read(library, text): shapes for text, shapes in spans.items()}


@cache
def _changes() -> dict[str, Any]:
    return dict(json.loads(CHANGES.read_text(encoding="utf-8")))

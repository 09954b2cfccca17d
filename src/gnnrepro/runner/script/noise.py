"""Telling a real difference from rounding and from chance, by what replays on the baseline show. Pure functions."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gnnrepro.model import script_runs as kinds
from gnnrepro.model.packages import PYG_EXTENSIONS, module_name, version_differences
from gnnrepro.model.script_runs import Difference, Log

_TIMES_THE_NOISE = 10
_TOO_NOISY = 100  # Times the floor.
_OF_THE_SCRIPT = (kinds.RESULT, kinds.LOSS, kinds.LOSS_GRADIENT, kinds.SOURCE)
_PYG = ("torch-geometric", *PYG_EXTENSIONS)


class Doubted(NamedTuple):
    """Where the two sides may have drawn other numbers from the same seeds."""

    stretches: list[str]
    sources: list[str]


def doubted(baseline: Log, candidate: Log, before: Mapping[str, str], after: Mapping[str, str]) -> Doubted:
    changed = version_differences(before, after)
    stretches = [name for name, end in baseline.stretches.items() if candidate.stretches.get(name) != end]
    sources = [name for name, drawn in baseline.streams.items() if candidate.streams.get(name) != drawn]
    # Another release may make another sample of the same numbers.
    sources += [name for name in ("torch", "dgl") if name in changed]
    # PyG draws from generators that can be watched. If they agree, and so does every id, it made the same sample.
    given = [each for each in candidate.differences if each.kind == kinds.INPUT and each.error > each.floor]
    if any(not each.floor or each.may_be_harmless or math.isinf(each.error) for each in given):
        sources += map(module_name, _PYG) if any(name in changed for name in _PYG) else ()
    return Doubted(stretches, sources)


class Noise:
    def __init__(self, candidate: Log, controls: Sequence[Log], other_seeds: bool) -> None:
        self.calls, self.controls, self.other_seeds = candidate.calls, controls, other_seeds
        self.largest: dict[tuple[str, str, str], float] = {}  # Over all steps, since one alone may agree by luck.
        for control in controls:
            for each in control.differences:
                key = (control.calls[each.call].path, each.kind, each.field)
                self.largest[key] = max(self.largest.get(key, 0), each.error)

    def is_chance(self, found: Difference) -> bool:
        """The baseline does not repeat itself here, so nothing can be said."""
        noise = self._noise_of(found)
        is_given = found.kind == kinds.INPUT and not self.calls[found.call].parent
        is_drawn = is_given or found.kind in _OF_THE_SCRIPT or self.other_seeds
        is_unmeasured = any(found.call not in control.calls for control in self.controls)
        return is_unmeasured or noise > found.floor * (1 if is_drawn else _TOO_NOISY)

    def is_real(self, found: Difference) -> bool:
        return found.error > max(found.floor, _TIMES_THE_NOISE * self._noise_of(found)) and not self.is_chance(found)

    def _noise_of(self, found: Difference) -> float:
        return self.largest.get((self.calls[found.call].path, found.kind, found.field), 0)

"""What a stack computed from fixed weights on a pinned case. The gate holds a candidate to its baseline's."""

from __future__ import annotations

from typing import NamedTuple

from gnnrepro.model.renames import why_not_loaded

# Stacks compute these in float64, but the libraries round some terms, such as degrees, to float32.
_TOLERANCE = 2e-5


class Snapshot(NamedTuple):
    """All text, so that it is short in a results file."""

    case: str
    weights: str  # `name:3x4` for each weight, whose values follow from that; `name=3x4` for a buffer left as built.
    shapes: str  # Of the outputs.
    numbers: str  # For each output, and the inputs' gradient: a weighted sum and its terms' size. Empty if they vary.
    bugs: str = ""  # The reports whose bugs may have touched the numbers.

    def is_comparable_with(self, now: Snapshot) -> bool:
        """Not where a recorded bug comes or goes, since its report tells of that. A `!` marks one that was seen."""
        before, after = set(self.bugs.split()), set(now.bugs.split())
        return before <= after and all(bug.endswith("!") and bug[:-1] in before for bug in after - before)

    def layout(self) -> dict[str, str]:
        return dict(word.replace("=", ":").rpartition(":")[::2] for word in self.weights.split())

    def sums(self) -> list[tuple[float, float]]:
        numbers = [float(word) for word in self.numbers.split()]
        return list(zip(numbers[::2], numbers[1::2]))


def weights_differ(saved: Snapshot, now: Snapshot) -> str:
    """Why the saved weights would not load, or nothing."""
    return why_not_loaded(saved.layout(), now.layout())


def numbers_differ(saved: Snapshot, now: Snapshot) -> str:
    """What is computed otherwise, or nothing."""
    if saved.shapes != now.shapes:
        return f"the shapes of the outputs were {saved.shapes}, and are {now.shapes}"
    outputs = len(saved.shapes.split())
    for place, (before, after) in enumerate(zip(saved.sums(), now.sums())):
        if not all(abs(a - b) <= _TOLERANCE * max(before[1], 1) for a, b in zip(before, after)):
            what = "the inputs' gradient" if place == outputs else f"output {place}" if outputs > 1 else "the output"
            return f"a weighted sum of {what} was {before[0]:.6g}, and is {after[0]:.6g}"
    return ""

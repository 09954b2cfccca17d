"""What the gate asks of one run of a user's script, and what that run reports back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

STEPS = 3
LIBRARIES = ("torch.", "dgl.", "torch_geometric.")
# Of the recording, and of one tensor in it. A sample is kept of what does not fit.
MOST_BYTES, MOST_BYTES_OF_A_TENSOR = 2**30, 2**28

# What is compared when a call of a model is replayed, at each of its submodules.
INPUT = "input"
OUTPUT = "output"
INPUT_GRADIENT = "input gradient"
OUTPUT_GRADIENT = "output gradient"
WEIGHT_GRADIENT = "weight gradient"
CUTS = {INPUT: "cut input", OUTPUT: "cut output"}  # One that no longer takes a gradient.
# What is compared as the script itself goes on.
RESULT = "result"
LOSS = "loss"
LOSS_GRADIENT = "loss gradient"
SOURCE = "source"  # The graph that a loader samples from.

# Among the sources of chance: every one of them, any that cannot be watched, and what orders a set.
EVERY, UNSEEN, HASHES = "every", "unseen", "hashes"


@dataclass
class Job:
    words: list[str]  # What follows `python`.
    folder: str  # The project, in the view.
    project: str  # The project itself.
    view: str
    recording: str
    log: str
    printed: str
    replays: bool = False
    control: int = 0  # Counts the replays on the baseline, which measure what rounding and chance can do.
    # A control takes other seeds in these stretches of the run, and for these sources.
    stretches: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


class Call(NamedTuple):
    """Of a module. Its key is the same on both stacks."""

    path: str  # With the model's name first.
    classes: list[str]  # Full names: its own, and then its bases.
    parent: str  # The key of the call that made it.
    is_inner: bool  # Made by a library's own code, which a release may rearrange.
    place: str  # `file:line`
    when: str
    built_with: dict[str, Any]
    called_with: dict[str, Any]


class Difference(NamedTuple):
    call: str
    kind: str
    field: str
    error: float  # Relative; infinite where it is not a matter of degree.
    floor: float  # 0 for ids, shapes and the like.
    words: str
    may_be_harmless: bool  # A field is absent, or has the same values in another order.


class Moved(NamedTuple):
    """The saved weights of one layer, which do not load. Keys are the model's."""

    path: str
    classes: list[str]
    cause: str
    renamed: dict[str, str]  # From each new key to the old one. With `dropped`, a guess that loads.
    dropped: list[str]
    loads: bool


class Use(NamedTuple):
    """A call that the user's code made to a library."""

    name: str
    place: str
    arguments: dict[str, Any]  # A value that is no literal is `{"type": name}`.
    is_discarded: bool
    classes: list[str]  # Of `self`.
    is_in_a_model: bool


@dataclass
class Log:
    failure: str = ""  # A traceback, or how else the script ended badly.
    steps: int = 0
    calls: dict[str, Call] = field(default_factory=dict)  # In the order in which they began.
    differences: list[Difference] = field(default_factory=list)
    compared: dict[str, list[str]] = field(default_factory=dict)  # Kinds, by call.
    moved: list[Moved] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    reached: list[str] = field(default_factory=list)  # What the libraries called in turn.
    streams: dict[str, str] = field(default_factory=dict)  # What each source of chance draws from one seed.
    stretches: dict[str, str] = field(default_factory=dict)  # Where the generators stood at the end of each.
    cell: str = "cpu-fp32-full"

    @staticmethod
    def from_json(data: dict[str, Any]) -> Log:
        log = Log(**data)
        log.calls = {key: Call(*call) for key, call in log.calls.items()}
        log.differences = [Difference(*each) for each in log.differences]
        log.moved = [Moved(*each) for each in log.moved]
        log.uses = [Use(*each) for each in log.uses]
        return log

    def note(self, untested: str) -> None:
        if untested not in self.untested:
            self.untested.append(untested)

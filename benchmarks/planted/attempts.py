"""What the gate made of each fault so far: the file that lets a run resume, and the rates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json
from gnnrepro.runner.text_files import check_format, read_json

from .faults import Fault
from .rounds import WHOLE

FORMAT = 1


@dataclass
class Attempt:
    suite: str
    rounds: list[str] = field(default_factory=list)  # Those that ran to their end.
    blocked_by: str = ""
    repeated: bool = False


def key_of(fault: Fault) -> str:
    return f"{fault.place}: {fault.after.strip()}"


def rounds_left(attempt: Attempt | None, suite: str, rounds: Sequence[str]) -> list[str]:
    """A block stands. A miss is tried again when the suite has changed, or in a round that it has not had."""
    if attempt and attempt.blocked_by:
        return []
    return [name for name in rounds if not (attempt and attempt.suite == suite and name in attempt.rounds)]


def write_attempts(path: Path, attempts: Mapping[str, Attempt]) -> None:
    write_json(path, {"format": FORMAT, "attempts": {key: asdict(attempt) for key, attempt in attempts.items()}})


def read_attempts(path: Path) -> dict[str, Attempt]:
    if not path.exists():
        return {}
    data = read_json(path)
    check_format(path, data, "progress file")
    try:
        return {key: Attempt(**fields) for key, fields in data["attempts"].items()}
    except (AttributeError, KeyError, TypeError) as error:
        raise BadInput(f"{path}: not a progress file: {error}") from None


def summary(faults: Sequence[Fault], attempts: Mapping[str, Attempt]) -> Iterator[str]:
    tried = {fault: attempts[key_of(fault)] for fault in faults if key_of(fault) in attempts}
    blocks = {fault: attempt for fault, attempt in tried.items() if attempt.blocked_by}
    misses = [fault for fault in faults if fault not in blocks]
    for fault in misses:
        rounds = ", ".join(tried[fault].rounds) if fault in tried else ""
        yield f"Missed: {fault.place}, {fault.function} ({fault.area}; tried: {rounds or 'not at all'})"
        yield from (f"  - {fault.before.strip()}", f"  + {fault.after.strip()}")
        yield from (f"  {fault.witness}", f"  {fault.change}", "")

    groups = defaultdict(list)
    for label in (lambda f: f.area, lambda f: f.package, lambda f: "silent" if f.silent else "loud", lambda _: "all"):
        for fault in sorted(faults, key=label):
            groups[label(fault)].append(fault in blocks)
    for name, blocked in groups.items():
        yield f"{name:20} {sum(blocked):3} of {len(blocked):3} blocked  {sum(blocked) / len(blocked):6.1%}"

    if any(fault not in tried or WHOLE not in tried[fault].rounds for fault in misses):
        yield "The rate is a lower bound: not every miss was given to the whole gate (--whole)."
    if unrepeated := sum(not attempt.repeated for attempt in blocks.values()):
        yield f"For {unrepeated} of the blocks, the difference was not repeated on both stacks (--repeat)."
    if len(suites := {attempt.suite for attempt in tried.values()}) > 1:
        yield f"The faults met {len(suites)} versions of the suite. Delete the progress file to measure one."

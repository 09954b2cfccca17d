"""Drawing faults from a seed. It runs in the default stack, started by the `draw` command."""

import gc
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from random import Random
from typing import Any

import dgl

from .areas import area_of, spread
from .faults import PACKAGES, Fault, write_draw
from .mutations import mutations_of
from .trials import functions_by_file, in_child, lines_run, swap_code
from .witness.calls import calls_of
from .witness.observing import difference, observe

_SITE = Path(dgl.__file__).parents[1]
_CALLS_PER_FAULT = 8


class Workload:
    """Each call's result on the untouched libraries, and the calls that run each line."""

    def __init__(self) -> None:
        self.results: dict[str, Any] = {}
        self.calls_at: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        broken = []
        for package in PACKAGES:
            for call in calls_of(package):
                record = partial(_record, package, call)
                recorded = in_child(record) if _starts_threads(call) else record()
                if not isinstance(recorded, tuple):
                    broken.append(f"{call}\n    {recorded or 'crashed or hung'}")
                    continue
                self.results[call], lines = recorded
                for path, line in lines:
                    self.calls_at[path[len(f"{_SITE}/") :]][line].append(call)
        if broken:
            sys.exit("\n".join(["These calls can witness nothing:", *broken]))
        self.functions = functions_by_file()

    def witnessed(self, fault: Fault, random: Random) -> Fault | None:
        calls = self.calls_at[fault.file][fault.line]
        calls = random.sample(calls, len(calls))
        calls.sort(key=lambda call: not any(f"{name}(" in call for name in fault.function.split(".")))
        return in_child(partial(self._try, fault, sorted(calls[:_CALLS_PER_FAULT], key=_starts_threads)))

    def _try(self, fault: Fault, calls: list[str]) -> Fault | None:
        """Silent only if none of the calls raises."""
        path = _SITE / fault.file
        try:
            module = compile(fault.planted_in(path.read_text(encoding="utf-8")), path, "exec", dont_inherit=True)
            swap_code(self.functions[str(path)], module)
        except (SyntaxError, ValueError):
            return None
        found = None
        for call in calls:
            try:
                result = observe(fault.package, call)
            except Exception as error:
                if _names_nothing(fault, error):
                    return None
                return replace(fault, silent=False, witness=call, change=f"raises {type(error).__name__}")
            if not found and (change := difference(self.results[call], result)):
                found = replace(fault, silent=True, witness=call, change=change)
        return found


def _starts_threads(call: str) -> bool:
    """Such a call runs only in a child, and last, since the setting outlives it."""
    return "set_num_threads" in call


def _names_nothing(fault: Fault, error: Exception) -> bool:
    """The edit brought in a name that does not exist. A linter finds that, so it would only flatter the rate."""
    new = set(re.findall(r"\w+", fault.after)) - set(re.findall(r"\w+", fault.before))
    return isinstance(error, NameError | AttributeError) and any(f"'{name}'" in str(error) for name in new)


def _record(package: str, call: str) -> tuple[Any, set[tuple[str, int]]] | str:
    try:
        first = observe(package, call, seed=1)  # Also fills the caches, whose lines a trial would not run again.
        with lines_run(f"{_SITE / package}/") as lines:
            result = observe(package, call)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:300]
    change = difference(first, result)
    return f"depends on the seed: {change}" if change else (result, lines)


def _candidates(workload: Workload, taken: set[str]) -> dict[tuple[str, str], list[list[Fault]]]:
    """For each package and area, its lines; for each line, the faults that it could have."""
    lines: dict[tuple[str, str], dict[str, list[Fault]]] = defaultdict(lambda: defaultdict(list))
    for file, calls_at in sorted(workload.calls_at.items()):
        for edit in mutations_of((_SITE / file).read_text(encoding="utf-8")):
            if edit.line in calls_at and (area := area_of(file, edit.function)):
                fault = Fault(file=file, area=area, silent=False, witness="", change="", **vars(edit))
                if fault.place not in taken:
                    lines[fault.package, area][fault.place].append(fault)
    return {key: list(places.values()) for key, places in sorted(lines.items())}


def _supply(workload: Workload, lines: list[list[Fault]], random: Random, taken: set[str]) -> Iterator[Fault]:
    """Every line has one try before any has a second, so that a long line is no likelier than a short one."""
    shuffled = [random.sample(faults, len(faults)) for faults in random.sample(lines, len(lines))]
    for sweep in zip_longest(*shuffled):
        for candidate in filter(None, sweep):
            if candidate.place not in taken and (fault := workload.witnessed(candidate, random)):
                yield fault


def main(out: Path, seed: int, count: int, taken: set[str]) -> None:
    warnings.simplefilter("ignore")
    workload = Workload()
    candidates = _candidates(workload, taken)
    print(f"{len(workload.results)} calls run {sum(map(len, candidates.values()))} lines that can take a fault")
    gc.freeze()  # Or each child's collector would copy the whole heap.
    supplies = {key: _supply(workload, lines, Random(f"{seed} {key}"), taken) for key, lines in candidates.items()}
    faults = []
    for fault in islice(spread(supplies), count):
        taken.add(fault.place)
        faults.append(fault)
    if len(faults) < count:
        sys.exit(f"Only {len(faults)} faults are left to draw.")
    write_draw(out, seed, faults)
    print(f"{out}: {count} faults, {sum(fault.silent for fault in faults)} silent")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), set(sys.argv[4:]))

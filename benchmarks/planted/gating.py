"""Whether the default gate blocks a fault. Tests are independent, so it does if some of its tests block."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gnnrepro.model.errors import CannotTell, Exit
from gnnrepro.model.results import RAISED, Run
from gnnrepro.model.suite import ROOT, suite_hash
from gnnrepro.runner.gate.changes import changes_between
from gnnrepro.runner.gate.findings import Finding
from gnnrepro.runner.gate.repeats import settle
from gnnrepro.runner.gate.sides import Side, loads_saved_files
from gnnrepro.runner.processes import call, last_words
from gnnrepro.runner.results_files import LIMIT_MB
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.text_files import read_json, read_text

from .attempts import Attempt
from .faults import PACKAGES, Fault
from .rounds import WHOLE, likely_tests
from .scratch import scratch_stack

STACK = "default"
_CONTROL_TESTS_PER_FAULT = 2


def built(stack: str) -> Side:
    side = Side(read_source(stack), (), None)
    side.build()
    return side


def python_of(side: Side) -> Path:
    assert side.stack
    return side.stack.python


@dataclass
class Gate:
    default: Side
    baseline: Run
    baseline_file: Path
    repeat: bool

    def check_without_a_fault(self, faults: Sequence[Fault]) -> None:
        """Or a scratch copy that is broken in itself would score 100%."""
        likely = ([test for tests in self.likely(fault).values() for test in tests] for fault in faults)
        sample = sorted({test for tests in likely for test in tests[:_CONTROL_TESTS_PER_FAULT]})
        with scratch_stack(python_of(self.default), PACKAGES) as prefix:
            if finding := self.blocking(built(str(prefix)), sample):
                raise CannotTell(f"A scratch copy is blocked with no fault in it: {finding.summary}")

    def attempt(self, fault: Fault, rounds: Sequence[str]) -> Iterator[Attempt]:
        """The outcome of each round, up to the first that blocks."""
        likely = self.likely(fault)
        with scratch_stack(python_of(self.default), [fault.package], fault) as prefix:
            candidate = built(str(prefix))
            for name in rounds:
                outcome = Attempt(self.baseline.suite, [name])
                if name == WHOLE:
                    outcome.blocked_by, outcome.repeated = self._whole_gate(prefix)
                elif finding := self.blocking(candidate, likely[name]):
                    outcome.blocked_by, outcome.repeated = finding.summary, finding.repeated
                yield outcome
                if outcome.blocked_by:
                    return

    def likely(self, fault: Fault) -> dict[str, list[str]]:
        # Without the baseline's files, a test that loads them would seem to be lost.
        tests = [test for test in self.baseline.tests if not loads_saved_files(test)]
        return likely_tests(fault, tests, lambda module: read_text(ROOT / module))

    def blocking(self, candidate: Side, tests: Sequence[str]) -> Finding | None:
        if not tests:
            return None
        assert candidate.replay
        after = candidate.replay(dict.fromkeys(tests, ""))
        # Only what ran on both sides: the gate would block on each test that the candidate lacks.
        before = [test for test in self.baseline.tests if test.id in after]
        runs = (replace(self.baseline, tests=side) for side in (before, [after[test.id] for test in before]))
        changes = changes_between(*runs)
        # Weights with other names may load all the same, which only repeating tells.
        certain = any(c.effect.blocks and not (c.after.parts.is_saved and c.after.kind == RAISED) for c in changes)
        replays = (None, None) if certain and not self.repeat else (self.default.replay, candidate.replay)
        findings = settle(changes, *replays).findings
        self._check_suite()
        return next((finding for finding in findings if finding.effect.blocks), None)

    def _whole_gate(self, prefix: Path) -> tuple[str, bool]:
        verdict, log = prefix / "verdict.json", prefix / "log"
        command: list[str | Path] = [sys.executable, "-m", "gnnrepro", "gate", self.baseline_file, prefix]
        with log.open("wb") as output:
            code = call([*command, "--json", verdict], output=output)
        self._check_suite()
        if code not in (Exit.GOOD, Exit.FINDING) or not verdict.exists():
            raise CannotTell(f"The whole gate gave no answer:\n{last_words(read_text(log, LIMIT_MB))}")
        blocking = read_json(verdict, LIMIT_MB)["blocking"]
        return (blocking[0]["summary"], blocking[0]["repeated"]) if blocking else ("", False)

    def _check_suite(self) -> None:
        if suite_hash() != self.baseline.suite:
            raise CannotTell("The suite has changed since the baseline ran.")

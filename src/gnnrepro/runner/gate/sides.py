"""One side of a gate: a stack that can be run and asked again, or a results file that cannot."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gnnrepro.model import results
from gnnrepro.model.errors import CannotTell
from gnnrepro.model.results import Result, Run, StackInfo
from gnnrepro.runner import running
from gnnrepro.runner.gate import printing, user_tests
from gnnrepro.runner.gate.repeating import Replay
from gnnrepro.runner.processes import progress
from gnnrepro.runner.stacks.preparing import Stack, name_of, prepare
from gnnrepro.runner.stacks.sources import Source


class Side:
    def __init__(self, source: Source, requirements: Sequence[str], tests: Path | None) -> None:
        self.source, self.requirements, self.tests = source, requirements, tests
        self.stack: Stack | None = None
        not_yet = Run(StackInfo(name_of(source, requirements)), [])
        self.run = source.content if isinstance(source.content, Run) else not_yet

    def build(self) -> None:
        if not isinstance(self.source.content, Run):
            self.stack = prepare(self.source, self.requirements)

    def run_suite(self) -> None:
        if self.stack:
            progress(f"{self.stack.name}: running the suite")
            self.run = running.run_suite(self.stack, quiet=True)

    def run_user_tests(self) -> user_tests.UserRun:
        assert self.stack and self.tests
        progress(f"{self.stack.name}: running {self.tests}")
        return user_tests.run_user_tests(self.stack, self.tests)

    @property
    def replay(self) -> Replay | None:
        return self._replay if self.stack else None

    def rerun_line(self, result: Result) -> str:
        if self.stack and result.is_users:
            return user_tests.rerun_line(self.stack, result)
        return printing.rerun_in_suite(self.stack.arguments if self.stack else (self.source.name,), result)

    def _replay(self, inputs: Mapping[str, str]) -> dict[str, Result]:
        assert self.stack
        progress(f"{self.stack.name}: repeating {len(inputs)} of the tests that differ")
        theirs = [test_id for test_id in inputs if test_id.startswith(results.USER_TESTS)]
        ours = {test_id: graph for test_id, graph in inputs.items() if test_id not in theirs}
        again = {test.id: test for test in running.replay(self.stack, ours).tests} if ours else {}
        if not set(ours) <= set(again):
            raise CannotTell(f"{self.stack.name}: the run that repeats the differences did not finish")
        if theirs and self.tests:
            run = user_tests.run_user_tests(self.stack, self.tests, theirs)
            again |= {test_id: run.result_of(test_id) for test_id in theirs}
        return again

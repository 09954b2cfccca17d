"""What changed in one stack between two nights, which may differ in their suite and in their seed."""

from gnnrepro.model.catalogue import module_of
from gnnrepro.model.results import KNOWN, PASSED, Run
from gnnrepro.runner.gate.changes import Change, changes_between


def changes_since(earlier: Run, run: Run) -> list[Change]:
    """Of the tests that both had: a suite that grew, or a run that was narrowed, is no change in the libraries."""
    shared = {test.id for test in earlier.tests} & {test.id for test in run.tests}
    changes = (change for change in changes_between(earlier, run) if change.after.id in shared)
    return [change for change in changes if not _is_chance(change, earlier, run)]


def _is_chance(change: Change, earlier: Run, run: Run) -> bool:
    """A generated graph meets a recorded bug under one seed and not under the next. Its report tells the real news."""
    if earlier.seed == run.seed or {change.before.outcome, change.after.outcome} != {PASSED, KNOWN}:
        return False
    check = module_of(change.after.id)[1]
    return earlier.stack.packages == run.stack.packages or bool(check and check.generated)

"""Whether what the baseline saved still loads on the candidate, and gives the same numbers. Pure functions."""

from gnnrepro.model import results
from gnnrepro.model.ids import SAVED_TESTS
from gnnrepro.model.reasons import Reason
from gnnrepro.model.results import Result
from gnnrepro.model.snapshots import numbers_differ, weights_differ

DO_NOT_LOAD = "weights saved on the baseline do not load"


def broken_checkpoint(before: Result, after: Result) -> Result | None:
    """As a test of its own, whose input is the baseline's snapshot: repeating it loads those weights for real."""
    test_id = SAVED_TESTS + after.id
    now = {snapshot.case: snapshot for snapshot in after.snapshots}
    pairs = [(saved, now[saved.case]) for saved in before.snapshots if saved.case in now]
    for saved, taken in pairs:
        if cause := weights_differ(saved, taken):
            return Result(test_id, results.FAILED, "", f"{DO_NOT_LOAD} ({cause})", results.RAISED, repr(saved))
    if after.outcome == results.NOT_RUN or (after.outcome in results.UNEXPLAINED and before.outcome != after.outcome):
        return None  # The test itself says so.
    for saved, taken in pairs:
        if saved.is_comparable_with(taken) and (cause := numbers_differ(saved, taken)):
            message = f"saved weights and inputs give other numbers ({saved.case}): {cause}"
            return Result(test_id, results.FAILED, "", message, results.WRONG_VALUE, repr(saved))
    lost = [saved for saved in before.snapshots if saved.case not in now]
    reasons = [note for note in after.notes if note not in before.notes and Reason.ABSENT.subject_in(note)]
    return Result(test_id, results.NOT_RUN, "", reasons[0], graph=repr(lost[0])) if lost and reasons else None

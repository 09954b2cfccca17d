"""Before a difference blocks, it is repeated on both stacks, on the same input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gnnrepro.model import results
from gnnrepro.model.renames import Renaming
from gnnrepro.model.results import Result
from gnnrepro.runner.gate.changes import Change, Effect
from gnnrepro.runner.gate.findings import Finding, group

# Test ids with their inputs in, results by id out.
Replay = Callable[[Mapping[str, str]], Mapping[str, Result]]
_TESTS_PER_FINDING = 2


@dataclass
class Settled:
    findings: list[Finding]
    flaky: list[Finding] = field(default_factory=list)


def settle(changes: list[Change], on_baseline: Replay | None, on_candidate: Replay | None) -> Settled:
    """A side with no `Replay` is a results file: its outcome stands, and the finding is not called repeated."""
    current = {change.after.id: change for change in changes}
    confirmed: dict[str, Result] = {}  # As the candidate gave each the second time.
    flaky: list[Change] = []
    # One test that repeats proves its finding, so the rest run again only where the first few prove nothing.
    for most in (_TESTS_PER_FINDING, None):
        doubtful = [
            change
            for finding in group(current.values())
            if _needs_repeating(finding) and not confirmed.keys() & finding.tests
            for change in finding.changes[: 1 if finding.example.is_broken_import and most else most]
        ]
        if not doubtful:
            break
        inputs = {change.after.id: change.after.graph or change.before.graph for change in doubtful}
        before, after = (replay(inputs) if replay else {} for replay in (on_baseline, on_candidate))
        for change in doubtful:
            test_id = change.after.id
            again = Change(before.get(test_id, change.before), after.get(test_id, change.after))
            if again.effect.blocks if change.effect.blocks else again.effect is change.effect:
                confirmed[test_id] = again.after
            elif _only_the_input_differed(change, again):
                current[test_id] = again
            else:
                del current[test_id]
                flaky += [change] if change.effect.blocks and not _loads_after_all(change, again) else []

    findings = group(current.values())
    for finding in findings:
        finding.repeated = bool(on_baseline and on_candidate and confirmed.keys() & finding.tests)
        loaded = confirmed.get(finding.example.id) if finding.example.parts.is_saved else None
        if loaded and (renaming := Renaming.in_message(loaded.message)):
            finding.add_mapping(renaming)
    return Settled(findings, group(flaky))


def _needs_repeating(finding: Finding) -> bool:
    # The candidate may only seem to fix a failure, by never having drawn its graph.
    example = finding.example
    doubtful_fix = finding.effect is Effect.FIXED and example.outcome in results.UNEXPLAINED and bool(example.graph)
    return finding.effect.blocks or doubtful_fix


def _loads_after_all(first: Change, again: Change) -> bool:
    """Weights have new names, and the library still takes the old ones."""
    return first.after.parts.is_saved and first.after.kind == results.RAISED and again.effect is Effect.NONE


def _only_the_input_differed(first: Change, again: Change) -> bool:
    """One stack had not been given this input. Both fail on it, or it shows a recorded bug in a feature that is new.

    A failure that no record explains may hide another in the same test, so it stays in doubt.
    """
    is_new = again.effect is Effect.NEWLY_TESTED and again.after.outcome == results.KNOWN
    return (is_new or again.effect is Effect.CARRIED) and first.before.graph != first.after.graph

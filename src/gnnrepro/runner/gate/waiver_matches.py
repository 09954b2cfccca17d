"""Whether a waiver is for a finding, though the suite has grown since it was written.

A waiver holds only a hash. So the finding is cut back to what the waiver's edition of the suite would have made of it,
and hashed again: a wrong guess matches nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gnnrepro.model import results
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.gate.changes import Change
from gnnrepro.runner.gate.editions import edition_of, edition_of_module
from gnnrepro.runner.gate.findings import Finding, group
from gnnrepro.runner.gate.waivers import Waiver


def waivers_of(finding: Finding, waivers: Sequence[Waiver], findings: Sequence[Finding]) -> list[Waiver]:
    """`findings` are all of this gate's."""
    editions = {waiver.edition for waiver in waivers}
    ids = {edition: {finding.id, *_earlier_ids(finding, edition, findings)} for edition in editions}
    return [waiver for waiver in waivers if waiver.finding_id in ids[waiver.edition]]


def _earlier_ids(finding: Finding, edition: int, findings: Sequence[Finding]) -> Iterator[str]:
    earlier = _within(finding, edition)
    added = (change for change in finding.changes if edition_of(change.after.id) > edition)
    if not earlier or not _are_more_of_the_same(added, earlier):
        return
    yield replace(finding, changes=earlier).id
    if _is_recorded_after(finding, edition):
        as_then = group(_with(change, outcome=results.FAILED) for change in earlier)
        yield from (each.id for each in as_then if len(as_then) == 1)
    # A test shows one report at most, so a report that came later may have taken over some of this finding's tests.
    taken = [_within(each, edition) for each in findings if each is not finding and _is_recorded_after(each, edition)]
    for changes in filter(None, [*taken, [change for each in taken for change in each]]):
        returned = [_with(change, kind=earlier[0].after.kind) for change in changes]
        yield replace(finding, changes=[*earlier, *returned]).id


def _within(finding: Finding, edition: int) -> list[Change]:
    return [change for change in finding.changes if edition_of(change.after.id) <= edition]


def _are_more_of_the_same(added: Iterator[Change], earlier: Sequence[Change]) -> bool:
    """Whoever accepted an exception has not accepted a wrong value."""
    kinds = {change.after.kind for change in earlier}
    functions = {change.after.parts.without_cell for change in earlier}

    def is_the_same(result: results.Result) -> bool:
        # Without a record or a message, all that failures share is their module, and the table's has many layers.
        has_cause = result.outcome not in results.UNEXPLAINED or result.kind == results.RAISED
        same_call = result.parts.without_cell in functions or (result.report and result.parts.name != "test_workaround")
        return result.kind in kinds and bool(has_cause or same_call)

    return all(is_the_same(change.after) for change in added)


def _is_recorded_after(finding: Finding, edition: int) -> bool:
    module = finding.module if finding.effect.blocks else None
    return module is not None and edition_of_module(module.path.relative_to(ROOT).as_posix()) > edition


def _with(change: Change, *, outcome: str = "", kind: str = "") -> Change:
    after = change.after
    return Change(change.before, replace(after, outcome=outcome or after.outcome, kind=kind or after.kind))

"""What a night's runs say, by themselves and against the night before. Pure functions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gnnrepro.model import results
from gnnrepro.model.packages import describe_libraries
from gnnrepro.model.results import Result, Run, describe_counts
from gnnrepro.runner.documents import Block, Heading, Item
from gnnrepro.runner.gate.changes import Change, Effect
from gnnrepro.runner.gate.findings import Finding, group
from gnnrepro.runner.gate.verdict import why_unusable
from gnnrepro.runner.gate.verdict_output import rerun_in_suite, version_changes
from gnnrepro.runner.nightly.changes import changes_since
from gnnrepro.runner.nightly.nights import Night

# GitHub refuses an issue of more than 65,536 characters.
_ITEMS_SHOWN = 12


@dataclass
class News:
    unusable: list[Item] = field(default_factory=list)
    broke: list[Item] = field(default_factory=list)
    still_failing: list[Item] = field(default_factory=list)
    fixed: list[Item] = field(default_factory=list)
    nowhere: list[Item] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


def news_of(night: Night, before: Night, expected: Iterable[str], gpu_stacks: set[str]) -> News:
    news = News()
    for name, run in night.items():
        reasons = why_unusable("stack", run)
        if not reasons and name in gpu_stacks and not run.ran_on_gpu:
            reasons = ["No CUDA cell ran."]
        if reasons:
            why = run.error or reasons[0]
            news.unusable.append(Item(name, (("Why", why[:600]),)))
        else:
            _add_stack(news, name, run, before.get(name))
    reproduced = {test.report for run in night.values() for test in run.tests if test.outcome == results.KNOWN}
    news.nowhere = [Item(name) for name in expected if name not in reproduced]
    return news


def describe(news: News, night: Night, compared: bool) -> Iterator[Block]:
    yield "The nightly matrix needs attention." if news else "The nightly matrix is as recorded."
    if not compared:
        yield "There were no earlier results to compare with."
    sections = {
        "Broke since the night before": news.broke,
        "Failing, and no record says why": news.still_failing,
        "Fixed upstream": news.fixed,
        "Stacks that gave no answer": news.unusable,
        "Reports that reproduce on no stack": news.nowhere,
    }
    for title, items in sections.items():
        if items:
            yield Heading(f"{title} ({len(items)})")
            yield from items[:_ITEMS_SHOWN]
        if items[_ITEMS_SHOWN:]:
            yield Item(f"{len(items) - _ITEMS_SHOWN} more, in the merged results")
    yield Heading("Stacks")
    for name, run in night.items():
        ran = f"{describe_libraries(run.stack.packages)}: {describe_counts(run.tests)}"
        yield Item(f"{name}: {ran if run.tests else 'not run'}")


def _add_stack(news: News, name: str, run: Run, earlier: Run | None) -> None:
    def item(finding: Finding, versions: str) -> Item:
        details = {"Versions": versions, "Tests": str(len(finding.tests))}
        details["Run it again"] = rerun_in_suite((name,), finding.example)[:600]
        return Item(f"{name}: {finding.summary}", tuple(details.items()))

    told: set[str] = set()
    if earlier and not why_unusable("stack", earlier):
        for finding in group(changes_since(earlier, run)):
            if finding.effect.blocks or finding.effect is Effect.FIXED:
                (news.broke if finding.effect.blocks else news.fixed).append(
                    item(finding, version_changes(earlier, run))
                )
                told.update(finding.tests)

    untold = [test for test in run.tests if test.id not in told]
    failing = (Change(Result(test.id, results.PASSED), test) for test in untold if test.outcome in results.UNEXPLAINED)
    news.still_failing += [item(finding, describe_libraries(run.stack.packages)) for finding in group(failing)]
    outdated = {test.report: test.message for test in untold if test.outcome == results.FIXED}
    news.fixed += [Item(f"{name}: {report}", (("Record", message),)) for report, message in outdated.items()]

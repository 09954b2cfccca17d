"""A verdict for people, and as JSON."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import date
from typing import Any

from gnnrepro.model.ids import PROJECT_TESTS, SCRIPT_TESTS
from gnnrepro.model.packages import LIBRARIES, describe_libraries, version_differences
from gnnrepro.model.results import Result, Run, describe_counts, reasons_not_run, rerun_words
from gnnrepro.runner.documents import Block, Heading, Item, first_few
from gnnrepro.runner.gate import waivers
from gnnrepro.runner.gate.across_suites import without_mistakes
from gnnrepro.runner.gate.changes import Effect
from gnnrepro.runner.gate.findings import Finding
from gnnrepro.runner.gate.verdict import Verdict

RerunLine = Callable[[Result], str]
_HEADLINES = {"pass": "PASS: nothing that was tested got worse.", "block": "BLOCK", "inconclusive": "INCONCLUSIVE"}
TITLES = {
    Effect.FIXED: "Fixed",
    Effect.CARRIED: "Carried: both stacks have these",
    Effect.NEWLY_TESTED: "Newly tested, and failing",
    Effect.NO_LONGER_TESTED: "Failed before, and no longer tested",
    Effect.RETIRED: "Retired upstream",
}
_REASONS_SHOWN = 10
_SCRIPT = "Script {name}: {outputs} outputs and {gradients} gradients of its modules compared, over {steps} steps"


def describe(verdict: Verdict, rerun: RerunLine, today: date) -> Iterator[Block]:
    for role, run in (("Baseline", verdict.baseline), ("Candidate", verdict.candidate)):
        found = f"Python {run.stack.python}, {describe_libraries(run.stack.packages)}; {describe_counts(run.tests)}"
        yield f"{role} {run.stack.name}: {found if run.tests else 'not run'}"
    if verdict.script:
        yield _SCRIPT.format(**verdict.script)
    for effect, title in TITLES.items():
        listed = [finding for finding in verdict.listed if finding.effect is effect]
        if listed and effect is Effect.CARRIED:  # Dozens of them, and none is news.
            yield Heading(f"{title} ({len(listed)})")
            yield Item(", ".join(finding.name for finding in listed))
        else:
            yield from _section(title, [Item(finding.summary) for finding in listed])
    yield from _section(
        "Changed on purpose: these block only code that meets them", [Item(f.summary) for f in verdict.on_purpose]
    )
    yield from _not_tested(verdict.candidate, bool(verdict.script))
    yield from map(Item, verdict.untested)
    waived = [Item(f.summary, (("Waived", f"{w.reason} (until {w.expires})"),)) for f, w in verdict.waived]
    yield from _section("Waived", waived)
    outside = [Item(f"Outside --only: {finding.summary}") for finding in verdict.outside_scope]
    yield from _section("Warnings", [*outside, *map(Item, verdict.warnings)])
    yield from _section("Flaky: did not repeat", [Item(f.summary, _details(f, verdict, rerun)) for f in verdict.flaky])
    yield from _section("Blocking", [_blocking(finding, verdict, rerun, today) for finding in verdict.blocking])
    yield from _section("Could not tell", list(map(Item, verdict.doubts)))
    yield Heading(headline(verdict))


def headline(verdict: Verdict) -> str:
    count = len(verdict.blocking)
    return _HEADLINES[verdict.word] + (f": {count} finding{'s' * (count > 1)}." if count else "")


def as_json(verdict: Verdict, rerun: RerunLine, today: date) -> dict[str, Any]:
    def entry(finding: Finding) -> dict[str, Any]:
        bug = finding.module.bug if finding.module else None
        return {
            "id": finding.id,
            "summary": finding.summary,
            "tests": finding.tests,
            "report": finding.module.report if finding.module else "",
            "message": finding.example.message,
            "graph": finding.example.graph,
            "link": bug.link if bug else "",
            "workaround": bug.workaround if bug else "",
            "repeated": finding.repeated,
            "rerun": finding.rerun or rerun(finding.example),
            **({"places": [place.as_json() for place in finding.places]} if finding.places else {}),
            **finding.fields,
        }

    return {
        "format": 1,
        "verdict": verdict.word,
        "baseline": asdict(verdict.baseline.stack),
        "candidate": asdict(verdict.candidate.stack),
        "blocking": [
            entry(item) | {"waiver": waivers.ready_to_paste(item.id, today, verdict.edition)}
            for item in verdict.blocking
        ],
        "flaky": list(map(entry, verdict.flaky)),
        "waived": [entry(finding) for finding, _ in verdict.waived],
        "outside_only": list(map(entry, verdict.outside_scope)),
        **{effect.name.lower(): [entry(item) for item in verdict.listed if item.effect is effect] for effect in TITLES},
        "on_purpose": list(map(entry, verdict.on_purpose)),
        **({} if verdict.left_out is None else {"left_out": verdict.left_out}),
        **({"script": verdict.script} if verdict.script else {}),
        "doubts": verdict.doubts,
        "warnings": verdict.warnings,
        "not_tested": dict(reasons_not_run(without_mistakes(verdict.candidate).tests))
        | dict.fromkeys(verdict.untested, 1),
    }


def rerun_in_suite(arguments: tuple[str, ...], result: Result, *options: str) -> str:
    return shlex.join(["gnnrepro", "run", *arguments, "--", *rerun_words(result), *options])


def version_changes(baseline: Run, candidate: Run) -> str:
    differences = version_differences(baseline.stack.packages, candidate.stack.packages)
    shown = [change for name, change in differences.items() if name in LIBRARIES] or list(differences.values())[:8]
    return ", ".join(shown) or f"unchanged ({describe_libraries(candidate.stack.packages)})"


def _section(title: str, items: list[Item]) -> list[Block]:
    return [Heading(f"{title} ({len(items)})"), *items] if items else []


def _not_tested(run: Run, has_script: bool) -> Iterator[Block]:
    reasons = reasons_not_run(without_mistakes(run).tests)
    yield Heading("Not tested on the candidate")
    shown = reasons.most_common(_REASONS_SHOWN)
    yield from (Item(f"{count} tests: {reason}") for reason, count in shown)
    if rest := reasons.total() - sum(count for _, count in shown):
        yield Item(f"{rest} tests, for other reasons that --json lists")
    if not has_script and not any(test.parts.is_users for test in run.tests):
        yield Item("Your own code, which --tests PATH adds" if run.tests else "Everything")


def _blocking(finding: Finding, verdict: Verdict, rerun: RerunLine, today: date) -> Item:
    label = "" if finding.repeated else " [unrepeated: a results file cannot be run again]"
    hint = ("To accept it", "paste this into the --waivers file, below its lines `format: 1` and `waivers:`")
    details = (*_details(finding, verdict, rerun), hint)
    return Item(
        "".join(f"{place}: " for place in finding.places[:1]) + finding.summary + label,
        details,
        waivers.ready_to_paste(finding.id, today, verdict.edition),
    )


def _details(finding: Finding, verdict: Verdict, rerun: RerunLine) -> tuple[tuple[str, str], ...]:
    example, bug = finding.example, finding.module.bug if finding.module else None
    others = len(finding.tests) - 1
    details = {
        "Also at": first_few(finding.places[1:]),
        "Versions": version_changes(verdict.baseline, verdict.candidate),
        "Tests": f"{example.id} {finding.effect.value}" + (f"; {others} more with it" if others else ""),
        "Failure": example.message[:400] if bug and not example.is_broken_import else "",
        "Input": "" if example.parts.is_saved else example.graph,
        "Source": (bug.link or bug.source) if bug else "",
        "Workaround": bug.workaround if bug else "",
        "Run it again": finding.rerun or rerun(example),
    }
    if example.id.startswith((PROJECT_TESTS, SCRIPT_TESTS)):
        del details["Tests"]
    if example.id.startswith(SCRIPT_TESTS):  # Its summary has it.
        del details["Failure"]
    return tuple((label, value) for label, value in (finding.details | details).items() if value)

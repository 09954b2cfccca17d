"""A scan for people, in a linter's form, and as JSON."""

from collections.abc import Iterator
from typing import Any

from gnnrepro.model.plain_text import on_one_line
from gnnrepro.runner.project import silencing
from gnnrepro.runner.project.scan import Finding, Scan, Sighting

_SCREEN = 40
_PLACES_SHOWN = _WARNINGS_SHOWN = 3


def as_text(scan: Scan, everything: bool) -> str:
    head, tail = [_headline(scan), f"Versions: {scan.versions.described}."], list(_tail(scan, everything))
    room = _SCREEN - len(head) - len(tail) - 2 - len(scan.findings)
    body = []
    for finding in scan.findings:
        first = finding.sightings[0]
        label = finding.module.labelled()
        body.append(f"{first.place}: {finding.confidence}, {finding.severity}: {finding.module.title} [{label}]")
        details = [f"    {line}" for line in _details(finding, scan, everything)]
        room -= len(details)
        body += details if everything or room >= 0 else []
    parts = ("\n".join(map(on_one_line, lines)) for lines in (head, body, tail) if lines)
    return "\n\n".join(parts) + "\n"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _headline(scan: Scan) -> str:
    certain, files = len(scan.certain), _count(scan.files, "file")
    if scan.doubt and not certain:
        return f"Could not tell. {scan.doubt}"
    possible = len(scan.findings) - certain
    return f"{_count(certain, 'certain finding')} and {possible} possible, in {files}."


def _details(finding: Finding, scan: Scan, everything: bool) -> Iterator[str]:
    first, *rest = finding.sightings
    passed_on = (
        f" (passed from {', '.join(map(str, first.through[-1:]))})" if first.through and first.is_certain else ""
    )
    yield f"When: {first.when}{passed_on}"
    yield f"Workaround: {finding.bug.workaround} First clean release: {_clean(finding, scan) or 'none known'}."
    if rest:
        shown = rest if everything else rest[:_PLACES_SHOWN]
        places = [f"{each.place}{' (possible)' * (first.is_certain and not each.is_certain)}" for each in shown]
        yield f"Also at: {', '.join(places)}{f', and {len(rest) - len(shown)} more' * (len(rest) > len(shown))}"


def _clean(finding: Finding, scan: Scan) -> str:
    return scan.versions.first_clean_release(finding.module)


def _tail(scan: Scan, everything: bool) -> Iterator[str]:
    shown = scan.warnings if everything else scan.warnings[:_WARNINGS_SHOWN]
    yield from (f"Warning: {warning}" for warning in shown)
    if len(scan.warnings) > len(shown):
        yield f"{_count(len(scan.warnings) - len(shown), 'more warning')}, which --all lists."
    if scan.others:
        yield f"{_count(scan.others, 'more report')} may apply on rarer input or other settings; --all lists them."
    if scan.silenced:
        yield f"Silenced by comments: {_count(scan.silenced, 'place')}."
    if scan.findings:
        report = scan.findings[0].module.report
        yield f"To see one run: gnnrepro export {report}. To silence one on its line: {silencing.EXAMPLE}"


def as_json(scan: Scan) -> dict[str, Any]:
    def place(sighting: Sighting, finding: Finding) -> dict[str, Any]:
        is_less_sure = finding.sightings[0].is_certain and not sighting.is_certain
        return sighting.place.as_json() | ({"confidence": "possible"} if is_less_sure else {})

    findings = [
        {
            "report": finding.module.report,
            "confidence": finding.confidence,
            "severity": finding.severity,
            "places": [place(each, finding) for each in finding.sightings],
            "title": finding.module.title,
            "when": finding.sightings[0].when,
            "workaround": finding.bug.workaround,
            "first_clean_release": _clean(finding, scan),
            "on_purpose": finding.bug.on_purpose,
            "link": finding.bug.link,
        }
        for finding in scan.findings
    ]
    counts = {"files": scan.files, "not_shown": scan.others, "silenced": scan.silenced}
    context = {"versions": scan.versions.described, "warnings": scan.warnings, "doubt": scan.doubt}
    return {"format": 1, "findings": findings, **counts, **context}

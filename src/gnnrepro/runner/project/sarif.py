"""A scan in SARIF 2.1.0, which GitHub's code scanning and editors read."""

import re
from typing import Any
from urllib.parse import quote

from gnnrepro.runner.project.scan import Finding, Scan, Sighting

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(scan: Scan) -> dict[str, Any]:
    results = [_result(finding, each) for finding in scan.findings for each in finding.sightings]
    notices = [{"level": "warning", "message": _message(text)} for text in (*scan.warnings, scan.doubt) if text]
    run = {
        "tool": {"driver": {"name": "gnnrepro", "rules": list(map(_rule, scan.findings))}},
        "invocations": [{"executionSuccessful": not scan.doubt, "toolExecutionNotifications": notices}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    """Square brackets would make a link, and curly ones a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))}


def _rule(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.module.report,
        "shortDescription": _message(finding.module.title),
        "fullDescription": _message(" ".join(finding.module.story.split()) or finding.module.title),
        "help": _message(finding.bug.workaround),
        "properties": {"severity": finding.severity},
        **({"helpUri": finding.bug.link} if finding.bug.link else {}),
    }


def _result(finding: Finding, sighting: Sighting) -> dict[str, Any]:
    place = sighting.place
    in_cell = f"In cell {place.cell}, line {place.line}: " if place.cell else ""
    region = {"startLine": 1 if place.cell else place.line}
    return {
        "ruleId": finding.module.report,
        "level": "error" if sighting.is_certain else "warning",
        "message": _message(f"{in_cell}{finding.module.title} When: {sighting.when}. {finding.bug.workaround}"),
        "locations": [
            {
                "physicalLocation": {
                    "artifactLocation": {"uri": quote(place.file, errors="surrogateescape")},
                    "region": region,
                }
            }
        ],
        "properties": {"confidence": "certain" if sighting.is_certain else "possible"},
    }

"""The comment that silences one report on one line: `# gnnrepro: ignore[gcn_improved_ignored]`."""

import re
from collections.abc import Iterator, Sequence

from gnnrepro.model.catalogue import Module
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.scopes import Expression

EXAMPLE = "# gnnrepro: ignore[REPORT]"
_COMMENT = re.compile(r"#.*?\bgnnrepro\s*:\s*ignore\b[\s=\[(]*([\w\s,]*)", re.IGNORECASE)


def _named_in(line: str) -> list[str] | None:
    found = _COMMENT.search(line) if "#" in line else None
    return [part.split()[0] for part in found[1].lower().split(",") if part.strip()] if found else None


def is_silenced(report: str, *places: Expression) -> bool:
    """A formatter may move the comment to any line of a call that it wraps."""
    for at in places:
        first = at.node.lineno
        last = first if hasattr(at.node, "body") else at.node.end_lineno
        if any(report in (_named_in(line) or ()) for line in at.scope.module.file.lines[first - 1 : last]):
            return True
    return False


def misspelt_comments(reading: Reading, reports: Sequence[Module]) -> Iterator[str]:
    known = {module.report for module in reports}
    for file in reading.files.sources:
        for number, line in enumerate(file.lines, 1):
            names = _named_in(line)
            if names is not None and (not names or not known.issuperset(names)):
                yield f"{file.place(number)}: this comment names no report, so it silences nothing. Write `{EXAMPLE}`"

"""Lines that no installation could satisfy, refused as they are read."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks.conda_specs import split_channel, versions_in

_MOST_DIGITS = 100
_PYTHONS = frozenset(f"3.{minor}" for minor in range(7, 16))


def check_digits(where: str, text: str) -> None:
    """Python refuses to read a very long number, wherever a version is later compared."""
    if found := re.search(rf"(?<!\d)\d{{{_MOST_DIGITS + 1}}}", text):
        line = ", line " + str(text.count("\n", 0, found.start()) + 1) if "\n" in text else ""
        raise BadInput(f"{where}{line}: has a number of more than {_MOST_DIGITS} digits, which no version has")


def check_pip(lines: Iterable[tuple[str, str]]) -> None:
    """Each line is a place and a requirement. Two may disagree if their markers keep them apart."""
    asked = _Asked()
    for where, text in lines:
        requirement = Requirement(text)
        wheel = re.search(r"-(\d[^-/]*)-[^/]*\.whl", unquote(requirement.url or ""))
        allowed = f"=={wheel[1]}" if wheel else str(requirement.specifier)
        asked.add(where, text, requirement.name, allowed, _pythons_of(where, requirement))


def check_conda(lines: Iterable[tuple[str, str]]) -> None:
    asked = _Asked()
    for where, spec in lines:
        _, release, allowed = versions_in(spec)
        # By conda's own name, since `pytorch` and `pytorch-gpu` are two packages to it.
        name = re.split(r"[^\w.-]", split_channel(spec)[1])[0].lower()
        asked.add(where, spec, name, f"=={release}.*" if release else allowed, _PYTHONS)


class _Asked:
    def __init__(self) -> None:
        self.lines: dict[tuple[str, frozenset[str]], dict[SpecifierSet, str]] = {}

    def add(self, where: str, text: str, package: str, allowed: str, pythons: frozenset[str]) -> None:
        try:
            versions = SpecifierSet(allowed)
        except InvalidSpecifier:  # The installer judges it.
            return
        earlier = self.lines.setdefault((package, pythons), {})
        if not pythons or versions in earlier:
            return
        shown = f"`{redact(text)[:80]}`"
        for other, its_line in earlier.items():
            if (versions & other).is_unsatisfiable():
                raise BadInput(f"{where}: {shown} contradicts {its_line}. Keep one of them.")
        if len(earlier) < 20:  # Every pair is compared.
            earlier[versions] = f"{shown} ({where})"


def _pythons_of(where: str, requirement: Requirement) -> frozenset[str]:
    """Those on which the line counts, on this platform."""
    if not (marker := requirement.marker):
        return _PYTHONS
    try:
        return frozenset(
            python
            for python in _PYTHONS
            if marker.evaluate({"python_version": python, "python_full_version": f"{python}.99"})
        )
    except (UndefinedComparison, UndefinedEnvironmentName, KeyError):
        raise BadInput(f"{where}: the marker `{marker}` cannot be evaluated") from None

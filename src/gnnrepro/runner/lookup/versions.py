"""What is known of a stack's versions, and what a range says of them: yes, no, or None for "cannot tell"."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from packaging.version import Version

from gnnrepro.model.packages import LIBRARIES, base_version
from gnnrepro.model.ranges import is_within


@dataclass(frozen=True)
class Versions:
    name: str
    exact: Mapping[str, str]
    ranges: Mapping[str, str] = field(default_factory=dict)  # Packages that are asked for without a pin.
    may_omit: Callable[[str], bool] = lambda package: False  # Whether the source would be silent about a package.
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        stated = {**{name: text or "(any version)" for name, text in self.ranges.items()}, **self.exact}
        return ", ".join(f"{name} {stated[name]}" for name in LIBRARIES if name in stated)

    def has(self, package: str) -> bool | None:
        if package in self.exact or package in self.ranges:
            return True
        return None if self.may_omit(package) else False

    def within(self, package: str, alternatives: str) -> bool | None:
        if package in self.exact:
            return _is_within(self.exact[package], alternatives)
        if not self.has(package):
            return self.has(package)
        answers = {_is_within(version, alternatives) for version in self._samples(package, alternatives)}
        return answers.pop() if len(answers) == 1 else None

    def oldest_within(self, package: str, alternatives: str) -> str:
        """Of a package without a pin: a version at the start of what both ranges allow, or nothing."""
        shared = (version for version in self._samples(package, alternatives) if _is_within(version, alternatives))
        return min(shared, key=Version, default="")

    def _samples(self, package: str, alternatives: str) -> list[str]:
        asked = self.ranges.get(package, "")
        return [version for version in _around(f"{asked} {alternatives}") if _is_within(version, asked)]


def any_of(alternatives: Iterable[Versions]) -> Versions:
    """Each package in any version that one of these gives it."""
    sources = list(alternatives)
    pins: dict[str, str] = {}
    allowed: dict[str, set[str]] = {}
    for source in sources:
        for package, version in source.exact.items():
            pins.setdefault(package, version)
            allowed.setdefault(package, set()).add(f"=={release}" if (release := base_version(version)) else "")
        for package, text in source.ranges.items():
            allowed.setdefault(package, set()).add(text)
    exact = {package: pin for package, pin in pins.items() if allowed[package] == {f"=={base_version(pin)}"}}
    ranges = {package: "" if "" in texts else " || ".join(sorted(texts)) for package, texts in allowed.items()}
    return Versions(
        " or ".join(filter(None, (source.name for source in sources))),
        exact,
        {package: text for package, text in ranges.items() if package not in exact},
        lambda package: any(source.may_omit(package) for source in sources),
    )


def all_hold(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return False if False in seen else None if None in seen else True


def _is_within(version: str, alternatives: str) -> bool | None:
    return is_within(version, alternatives) if base_version(version) else None


def _around(ranges: str) -> set[str]:
    """A version from each stretch between the bounds that these ranges name."""
    found = {"0"}
    for bound in re.findall(r"\d+(?:\.\d+)*", ranges):
        major, minor, patch = (*Version(bound).release, 0, 0)[:3]
        found |= {bound, f"{major}.{minor}.{patch + 1}", f"{major}.{minor + 1}", f"{major + 1}"}
    return found

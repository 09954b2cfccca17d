"""A report along the releases of a package. What a range predicts is kept apart from what was measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from packaging.version import Version

from gnnrepro.model.packages import base_version
from gnnrepro.model.ranges import is_within
from gnnrepro.model.record import Bug
from gnnrepro.runner.nightly.nights import Night


@dataclass
class Release:
    name: str
    in_range: bool
    confirmed: bool = False
    clean: bool = False
    confirmed_on_cuda: bool = False
    clean_on_cuda: bool = False
    stacks: list[str] = field(default_factory=list)


def timelines(bug: Bug, runs: Night) -> dict[str, list[Release]]:
    ranged = (name for symptom in bug.symptoms for name, text in symptom.on.items() if text)
    installed = {stack: run.stack.packages for stack, run in runs.items()}
    measured = (name for each in bug.measurements for name in each)
    found = {name: _timeline(bug, name, installed) for name in dict.fromkeys([*measured, *ranged])}
    return {name: releases for name, releases in found.items() if releases}


def _timeline(bug: Bug, package: str, installed: Mapping[str, Mapping[str, str]]) -> list[Release]:
    releases: dict[Version, Release] = {}

    def release(name: str) -> Release:
        new = Release(name, any(is_within(name, symptom.on.get(package, "")) for symptom in bug.symptoms))
        version = base_version(name)
        return releases.setdefault(version, new) if version else new  # What is no version has no place in time.

    for finding in ("confirmed", "clean", "confirmed_on_cuda", "clean_on_cuda"):
        for name in getattr(bug, finding).get(package, "").split():
            setattr(release(name), finding, True)
    for stack, packages in installed.items():
        release(packages.get(package, "").partition("+")[0]).stacks.append(stack)
    return [releases[version] for version in sorted(releases)]

"""Requirements files and freezes, read as pip reads them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import LIBRARIES, package_name, pip_name
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks.contradictions import check_digits, check_pip
from gnnrepro.runner.stacks.recipe import name_in, split_extras
from gnnrepro.runner.text_files import read_typed

PROJECT_FILES = ("pyproject.toml", "setup.py")
_LONGEST_LINE = 5000
_DEEPEST_INCLUDE = 20
_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[=\s]*(.*)")
_BEFORE_OPTION = re.compile(r"\s(?=--[a-z]|-[rcefi]\s)")
_LONG_NAMES = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-f": "--find-links",
    "-i": "--index-url",
}
_LOCATIONS = ("--index-url", "--extra-index-url", "--find-links")
_SWITCHES = ("--no-index", "--pre")
_IGNORED = ("--trusted-host", "--prefer-binary", "--require-hashes", "--only-binary", "--no-binary", "--use-feature")
_LINK = re.compile(r"([a-z]+\+)?(https?|ssh|git)://", re.IGNORECASE)
_LOCAL = re.compile(r"[./\\~]|[a-z]:[\\/]|[\w.-]+[\\/]|([^@]*@\s*)?(git\+)?file:|[^@]*\.(whl|tar\.gz)$", re.IGNORECASE)
# Debian's venvs put it in every freeze, and no index has it.
_PHANTOM = "pkg-resources==0.0.0"


class Line(NamedTuple):
    where: str
    text: str

    def refused(self, cause: str) -> BadInput:
        return BadInput(f"{self.where}: `{redact(self.text)[:80]}` {cause}")


@dataclass
class PipFile:
    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    editable: list[str] | None = None  # The folders of editable projects, where they are not left out.
    places: list[tuple[str, str]] = field(default_factory=list)  # Of each requirement and constraint.
    included: set[tuple[Path, bool]] = field(default_factory=set)


def lines_of(text: str, path: Path) -> list[Line]:
    """Without comments and blank lines, and with continued lines joined."""
    lines = []
    pending: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if len(line) > _LONGEST_LINE:
            raise BadInput(f"{path}, line {number}: longer than the limit of {_LONGEST_LINE} characters")
        line = re.sub(r"(^|\s)#.*", "", line).rstrip()
        pending.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if joined := "".join(pending).strip():
                lines.append(Line(f"{path}, line {number + 1 - len(pending)}", joined))
            pending = []
    return lines


def read_pip_lines(lines: Iterable[Line], path: Path, *, keeps_projects: bool = False) -> PipFile:
    found = PipFile(editable=[] if keeps_projects else None)
    _take_in(lines, (path,), found, constrains=False)
    wanted = set(map(name_in, found.requirements))
    check_pip((where, line) for where, line in found.places if name_in(line) in wanted)
    return found


def from_pip_list(lines: list[Line]) -> Iterator[Line]:
    """The rows of the table that `pip list` prints, as a freeze has them. A third column is a local path."""
    for line in lines:
        name, version, location = (*line.text.split(None, 2), "", "")[:3]
        is_local = re.search(r"[\\/]", location)
        yield Line(line.where, f"{name} @ file:{location}" if is_local else f"{name}=={version}")


def _take_in(lines: Iterable[Line], files: tuple[Path, ...], found: PipFile, constrains: bool) -> None:
    """`files` ends in the one that has these lines, and begins with those that include it."""
    for line in lines:
        check_digits(*line)
        if line.text.startswith("-"):
            for option in _BEFORE_OPTION.split(line.text):
                _take_option(Line(line.where, option.strip()), files, found, constrains)
        elif not _LINK.match(line.text) and _LOCAL.match(line.text):
            _leave_out(line, line.text)
        elif (requirement := _requirement(line)) != _PHANTOM:
            (found.constraints if constrains else found.requirements).append(requirement)
            found.places.append((line.where, requirement))


def _take_option(line: Line, files: tuple[Path, ...], found: PipFile, constrains: bool) -> None:
    parts = _OPTION.fullmatch(line.text)
    option, value = (_LONG_NAMES.get(parts[1], parts[1]), parts[2].strip("'\"")) if parts else ("", "")
    beside = files[-1].parent / value.replace("\\", "/")
    if option in _IGNORED:
        return
    if option in _SWITCHES and not value:
        found.options.append(option)
    elif option not in (*_LOCATIONS, *_LONG_NAMES.values()):
        raise line.refused("is not an option that gnnrepro knows")
    elif not value:
        raise line.refused("needs a value")
    elif option in _LOCATIONS:
        if option == "--index-url" and any(earlier.startswith(option) for earlier in found.options):
            # To pip, a second index replaces all that came before it.
            found.options[:] = (earlier for earlier in found.options if "index-url" not in earlier.split()[0])
        # uv runs in another folder.
        is_local = "://" not in value and "${" not in value
        found.options.append(f"{option} {beside.resolve().as_uri() if is_local else value}")
    elif option == "--editable":
        if found.editable is not None and (project := _project_at(value, files[0].parent)):
            found.editable.append(project)
        else:
            _leave_out(line, value)
    else:
        _include(line, (*files, beside), found, constrains or option == "--constraint")


def _include(line: Line, files: tuple[Path, ...], found: PipFile, constrains: bool) -> None:
    try:
        path = files[-1].resolve(strict=True)
    except (OSError, RuntimeError):
        raise line.refused("names no file on this machine") from None
    if path in map(Path.resolve, files[:-1]):
        raise line.refused("makes a file that includes itself")
    if len(files) > _DEEPEST_INCLUDE:
        raise line.refused(f"is past the limit of {_DEEPEST_INCLUDE} files that include each other")
    if (path, constrains) not in found.included:
        found.included.add((path, constrains))
        _take_in(lines_of(read_typed(files[-1]), files[-1]), files, found, constrains)


def _requirement(line: Line) -> str:
    text, *options = _BEFORE_OPTION.split(line.text)
    if not all(option.startswith("--hash") for option in options):
        raise line.refused("has an option after its requirement. Give the option a line of its own")
    if _LINK.match(text):
        if not re.search(r"[#&]egg=\w|\.whl\b", text):
            raise line.refused("does not say which package it is. Write it as `NAME @ LINK`")
        text = f"{_package_at(text)} @ {text}"
    try:
        requirement = Requirement(text.strip())
    except (InvalidRequirement, RecursionError):
        raise line.refused("is not a requirement such as torch==2.3.1") from None
    requirement.name = canonicalize_name(pip_name(requirement.name))
    return str(requirement)


def _package_at(location: str) -> str:
    """The package that a link or a path holds, as far as it says."""
    if named := re.match(r"([\w.-]+)\s*(\[[^]]*\]\s*)?@", location) or re.search(r"[#&]egg=([\w.-]+)", location):
        return named[1]
    last = re.split(r"[\\/]", unquote(re.split(r"[?#;\[]", location)[0]).rstrip("\\/ "))[-1]
    return re.split(r"-\d|\.git\b", last)[0]


def _project_at(location: str, start: Path) -> str:
    """The folder and extras of a project that is on this machine, unless it is a library under test."""
    place, extras = split_extras(location.partition("#")[0])
    folder = start / os.path.expanduser(unquote(re.sub(r"^file:(//)?", "", place)))
    is_project = any(os.path.isfile(folder / name) for name in PROJECT_FILES)
    return f"{folder.resolve()}{extras}" if is_project and package_name(_package_at(location)) not in LIBRARIES else ""


def _leave_out(line: Line, location: str) -> None:
    if (name := package_name(_package_at(location))) in LIBRARIES:
        raise BadInput(
            f"{line.where}: {name} has no version, only a local path. Write the file with `pip list --format=freeze` "
            "or `conda list --explicit`, or give the path of the environment itself."
        )
    progress(f"{line.where}: leaving out `{line.text}`, which is a local or editable package")

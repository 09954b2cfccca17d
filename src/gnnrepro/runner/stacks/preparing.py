"""From a source, and any `--with` requirements, to a Python that can run the suite."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.packages import FRAMEWORKS, LIBRARIES, package_name, version_differences
from gnnrepro.model.results import Run
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks import conda, conda_changes, pypi
from gnnrepro.runner.stacks.builder import build
from gnnrepro.runner.stacks.interpreter import Interpreter, inspect
from gnnrepro.runner.stacks.layers import lay_over
from gnnrepro.runner.stacks.matrix import Entry
from gnnrepro.runner.stacks.projects import Project, build_project
from gnnrepro.runner.stacks.recipe import Lock, Recipe, name_in
from gnnrepro.runner.stacks.sources import Source

_PYTHONS = ("3.12", "3.11", "3.10", "3.9", "3.8", "3.7", "3.13")


@dataclass(frozen=True)
class Stack:
    name: str
    python: Path
    arguments: tuple[str, ...]
    ours: bool  # We built all of it, so we may write to it, and trust that it has not changed.
    project: Path | None


def check_requirements(lines: Sequence[str]) -> list[str]:
    """`--with` values, under the names that pip knows."""
    requirements = []
    for line in lines:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            raise BadInput(f"--with {redact(line)}: not a requirement such as torch==2.7.1") from None
        if not requirement.name.lower().startswith("dgl"):  # dgl-cu113 is a package of its own.
            requirement.name = package_name(requirement.name)
        requirements.append(str(requirement))
    return requirements


def name_of(source: Source, requirements: Sequence[str]) -> str:
    return redact(" + ".join([source.name, *requirements]))


def prepare(source: Source, requirements: Sequence[str] = ()) -> Stack:
    name = name_of(source, requirements)
    arguments = (*source.arguments, *(redact(f"--with={line}") for line in requirements))
    base, recipe, lock = base_of(source)
    before = base.distributions
    changed, for_pip = conda_changes.change(name, recipe, lock, requirements)
    if changed:
        base = inspect(build(name, changed)[0])
    ours = isinstance(source.content, Entry | Recipe)
    python = lay_over(name, base, for_pip, recipe, ours=ours)
    if requirements:
        _say_what_changed(name, before, inspect(python).distributions)
    project = source.content.folder if isinstance(source.content, Project) else None
    return Stack(name, python, arguments, ours, project)


def base_of(source: Source) -> tuple[Interpreter, Recipe, Lock]:
    """The source as it stands: built if need be, with where its packages come from."""
    content = source.content
    if isinstance(content, Run):
        raise BadInput(f"{source.arguments[0]}: a results file holds no environment to run or change")
    if isinstance(content, Interpreter):
        recipe, lock = conda_changes.recipe_of_prefix(content) or (Recipe(""), Lock())
        return content, recipe, lock
    if isinstance(content, Project):
        return inspect(build_project(source.name, content)), Recipe("", pip_options=content.indexes()), Lock()
    if isinstance(content, Entry):
        recipe, locked = content.recipe, content.lock(conda.platform())
    else:
        recipe, locked = _with_python(source.name, content), None
    python, lock = build(source.name, recipe, locked)
    return inspect(python), recipe, lock


def _with_python(name: str, recipe: Recipe) -> Recipe:
    """A requirements file names no Python: take ours if its frameworks have wheels for it, or else one that has."""
    if recipe.python:
        return recipe
    if recipe.conda:
        return replace(recipe, python="3")
    frameworks = [line for line in recipe.pip if name_in(line) in FRAMEWORKS]
    failures = []
    for python in dict.fromkeys([f"3.{sys.version_info.minor}", *_PYTHONS]):
        try:
            pypi.choose(name, replace(recipe, python=python), frameworks, None)
        except CannotTell as failure:
            failures.append(failure)
        else:
            return replace(recipe, python=python)
    raise failures[0]


def _say_what_changed(name: str, before: dict[str, str], after: dict[str, str]) -> None:
    differences = version_differences(before, after)
    changes = [differences[package] for package in sorted(differences, key=_libraries_first)]
    progress(f"{name}: {', '.join(changes) or 'no version changes'}")


def _libraries_first(name: str) -> tuple[bool, str]:
    return package_name(name) not in LIBRARIES, name

"""A project with a uv or Poetry lock, installed by its own tool into our cache."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import FRAMEWORKS, package_name
from gnnrepro.runner.processes import progress
from gnnrepro.runner.stacks import offline
from gnnrepro.runner.stacks.interpreter import has_framework, inspect, python_in, python_of_built
from gnnrepro.runner.stacks.poetry_project import PoetryProject
from gnnrepro.runner.stacks.recipe import Recipe, digest_of
from gnnrepro.runner.stacks.uv_project import UvProject
from gnnrepro.runner.text_files import read_text
from gnnrepro.runner.yaml_files import suggestion

_TOOLS: dict[str, type[UvProject | PoetryProject]] = {"uv.lock": UvProject, "poetry.lock": PoetryProject}


@dataclass(frozen=True)
class Project:
    folder: Path
    lock: str
    parts: tuple[str, ...] = ()  # The extras and groups that the user named.

    def tool(self) -> UvProject | PoetryProject:
        try:
            return _TOOLS[self.lock](self.folder)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{self.folder}: its pyproject.toml or {self.lock} is not as uv or Poetry has it") from None


def project_in(folder: Path) -> Project | None:
    for lock in _TOOLS:
        if (folder / lock).is_file():
            if not (folder / "pyproject.toml").is_file():
                raise BadInput(f"{folder}: has a {lock} and no pyproject.toml")
            return Project(folder.resolve(), lock)
    return None


def build_project(name: str, project: Project) -> tuple[Path, Recipe]:
    """Returns its Python, and where `--with` looks. Its own package is editable, so its source is never stale."""
    tool = project.tool()
    tool.check_lock(name)
    flags = _flags(name, project, tool)

    def install(prefix: Path) -> dict[str, Any]:
        progress(f"{name}: installing from its {project.lock}")
        tool.install(name, flags, prefix)
        if not has_framework(inspect(python_of_built(name, prefix))):
            raise BadInput(f"{name}: its {project.lock} installs none of torch, dgl and torch-geometric here")
        return {}

    settings = [project.folder / file for file in (project.lock, "pyproject.toml", "uv.toml", ".python-version")]
    texts = [read_text(path, 50) for path in settings if path.exists()]
    key = digest_of([str(project.folder), *texts, flags])
    chosen_by_uv = [f"{variable}={os.environ[variable]}" for variable in tool.VARIABLES if variable in os.environ]
    built = offline.built_from(chosen_by_uv, lambda _: key, name, install, daily=False)
    return python_of_built(name, built.folder), tool.recipe


def _flags(name: str, project: Project, tool: UvProject | PoetryProject) -> list[str]:
    """Those of the parts that the user named, and then of any that bring a library which is still lacking."""
    for part in project.parts:
        if part not in tool.parts.values():
            known = list(tool.parts.values())
            raise BadInput(f"{name}: has no extra or group `{part}`.{suggestion(part, known)}")
    flags = [flag for flag, part in tool.parts.items() if part in project.parts]
    had = tool.libraries(flags)
    if had is None:
        raise BadInput(f"{name}: {' and '.join(project.parts)} cannot be installed together")
    brought = {flag: tool.libraries([*flags, flag]) or {} for flag in tool.parts if flag not in flags}
    added = []
    for flag in _likeliest_first(project, brought):
        if set(brought[flag]) - set(had) and (together := tool.libraries([*flags, flag])):
            flags, had = [*flags, flag], together
            added.append(flag)
    if not set(had) & set(FRAMEWORKS):
        raise BadInput(f"{name}: its {project.lock} has none of torch, dgl and torch-geometric")
    if added:
        others = (flag for flag in brought if brought[flag] and flag not in flags)
        rivals = [tool.parts[flag] for flag in others if tool.libraries([*flags, flag]) is None]
        hint = f". For another, write the stack as '{name.partition('[')[0]}[{rivals[0]}]'" if rivals else ""
        progress(f"{name}: taking {' '.join(added)}, where its frameworks are{hint}")
    return flags


def _likeliest_first(project: Project, brought: dict[str, dict[str, set[str]]]) -> Sequence[str]:
    """What gives the versions in the project's own .venv, then what brings most, then the file's order."""
    python = python_in(project.folder / ".venv") if sum(map(bool, brought.values())) > 1 else None
    theirs = {package_name(name): version for name, version in inspect(python).distributions.items()} if python else {}

    def rank(flag: str) -> tuple[int, int]:
        return -sum(theirs.get(name) in versions for name, versions in brought[flag].items()), -len(brought[flag])

    return sorted(brought, key=rank)

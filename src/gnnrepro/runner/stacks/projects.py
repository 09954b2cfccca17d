"""A project with a uv or Poetry lock, installed by its own tool into our cache."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_text
from gnnrepro.runner.processes import capture, progress
from gnnrepro.runner.stacks import cache, offline
from gnnrepro.runner.stacks.interpreter import python_of_built
from gnnrepro.runner.stacks.pypi import uv
from gnnrepro.runner.stacks.recipe import digest_of


@dataclass(frozen=True)
class Project:
    folder: Path
    lock: str

    def indexes(self) -> tuple[str, ...]:
        """Where `--with` looks too: the indexes and pages of wheels that the project names."""
        path = self.folder / "pyproject.toml"
        tools = _read_toml(path).get("tool", {})
        try:
            # uv ignores its table in pyproject.toml if there is a uv.toml.
            own_file = self.folder / "uv.toml"
            settings = _read_toml(own_file) if own_file.is_file() else tools.get("uv", {})
            named = [
                (_option_for(index), index["url"])
                for index in [*settings.get("index", []), *tools.get("poetry", {}).get("source", [])]
                if "url" in index and not index.get("explicit") and index.get("priority") != "explicit"
            ]
            named += [("--index-url", settings["index-url"])] if "index-url" in settings else []
            named += [(f"--{key}", link) for key in ("extra-index-url", "find-links") for link in settings.get(key, [])]
            return tuple(f"{option} {self._located(link)}" for option, link in named)
        except (AttributeError, TypeError):
            raise BadInput(f"{path}: its indexes are not written as uv or Poetry has them") from None

    def _located(self, link: str) -> str:
        return link if "://" in link else (self.folder / link).as_uri()


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(path))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path}: not valid TOML: {error}") from None


def _option_for(index: dict[str, Any]) -> str:
    if index.get("format") == "flat":
        return "--find-links"
    return "--index-url" if index.get("default") or index.get("priority") == "primary" else "--extra-index-url"


def project_in(folder: Path) -> Project | None:
    for lock in ("uv.lock", "poetry.lock"):
        if (folder / lock).is_file():
            if not (folder / "pyproject.toml").is_file():
                raise BadInput(f"{folder}: has a {lock} and no pyproject.toml")
            return Project(folder.resolve(), lock)
    return None


def build_project(name: str, project: Project) -> Path:
    """Returns its Python. The project's own package is installed as editable, so its source is never stale."""
    settings = [project.folder / file for file in (project.lock, "pyproject.toml", "uv.toml", ".python-version")]
    key = digest_of([str(project.folder), *(read_text(path, 50) for path in settings if path.exists())])
    built = cache.get_or_build(key, name, lambda prefix: _install(name, project, prefix))
    return python_of_built(name, built.folder)


def _install(name: str, project: Project, prefix: Path) -> dict[str, Any]:
    progress(f"{name}: installing from its {project.lock}")
    failure = f"{name}: cannot be installed from its {project.lock}"
    if project.lock == "uv.lock":
        uv(["sync", "--frozen", "--compile-bytecode"], failure, cwd=project.folder, UV_PROJECT_ENVIRONMENT=str(prefix))
        return {}
    offline.need_network(f"the stack {name}")  # Poetry has no offline mode.
    uv(["venv", prefix], failure, cwd=project.folder)
    install = ["install", "--compile", "--no-interaction", "--no-ansi"]
    if poetry := shutil.which("poetry"):
        capture([poetry, *install], failure, cwd=project.folder, env={**os.environ, "VIRTUAL_ENV": str(prefix)})
    else:
        uv(["tool", "run", "poetry", *install], failure, cwd=project.folder, VIRTUAL_ENV=str(prefix))
    return {}

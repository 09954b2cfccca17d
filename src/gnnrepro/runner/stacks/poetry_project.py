"""A project with a poetry.lock."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.packages import LIBRARIES, package_name
from gnnrepro.runner.processes import capture
from gnnrepro.runner.stacks import indexes, offline
from gnnrepro.runner.stacks.indexes import EXTRA, MAIN, PAGE
from gnnrepro.runner.stacks.pypi import uv
from gnnrepro.runner.stacks.recipe import Recipe, name_in
from gnnrepro.runner.stacks.toml_files import read_lock, read_toml

_STALE = "changed significantly|not consistent with|not up to date"


class PoetryProject:
    VARIABLES = ("UV_PYTHON",)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        lock, project = read_lock(folder / "poetry.lock"), read_toml(folder / "pyproject.toml")
        tool = project.get("tool", {}).get("poetry", {})
        self._versions: dict[str, set[str]] = {}
        self._needs: dict[str, set[str]] = {}
        for package in lock["package"]:
            self._versions.setdefault(package_name(package["name"]), set()).add(package.get("version", ""))
            self._needs.setdefault(package_name(package["name"]), set()).update(_names(package.get("dependencies", {})))
        self._always = _names(project.get("project", {}).get("dependencies") or tool.get("dependencies", {}), _is_plain)
        self._always |= _names(tool.get("dev-dependencies", {}))
        self._asks = {f"--extras={name}": _names(listed) for name, listed in lock.get("extras", {}).items()}
        tables, standard = tool.get("group", {}), project.get("dependency-groups", {})
        for name in {**standard, **tables}:
            asked = _names(standard.get(name, [])) | _names(tables.get(name, {}).get("dependencies", {}))
            if tables.get(name, {}).get("optional"):
                self._asks[f"--with={name}"] = asked
            else:
                self._always |= asked
        # The name of each optional part, by the flag that installs it.
        self.parts = {flag: flag.partition("=")[2] for flag in self._asks}
        pinned = (folder / ".python-version").is_file()
        self._python = "" if pinned else _as_specifier(lock.get("metadata", {}).get("python-versions", "*"))
        options = tuple(dict.fromkeys(_options(tool.get("source", []), lock["package"])))
        self.recipe = Recipe("", pip_options=options, any_index=bool(options), skips_pip_config=True)

    def check_lock(self, name: str) -> None:
        """Left to `install`: Poetry judges by pyproject.toml and the lock alone, and both are in the cache's key."""

    def libraries(self, flags: Sequence[str]) -> dict[str, set[str]] | None:
        """The versions of each library that these parts may install, or None if the parts exclude each other."""
        asked = [name for flag in set(flags) if flag.startswith("--extras") for name in self._asks[flag]]
        if any(asked.count(name) > 1 and len(self._versions.get(name, ())) > 1 for name in asked):
            return None
        reached: set[str] = set()
        pending = self._always.union(*(self._asks[flag] for flag in flags))
        while pending:
            reached |= pending
            pending = {need for name in pending for need in self._needs.get(name, ())} - reached
        return {name: self._versions.get(name, set()) for name in LIBRARIES if name in reached}

    def install(self, name: str, flags: Sequence[str], prefix: Path) -> None:
        offline.need_network(f"the stack {name}")  # Poetry has no offline mode.
        failure = f"{name}: cannot be installed from its poetry.lock"
        uv(["venv", prefix, *([f"--python={self._python}"] if self._python else [])], failure, cwd=self.folder)
        try:
            self._poetry(["check", "--lock"], failure, prefix)
        except CannotTell as error:  # It also minds things that do not stop an installation.
            self._refuse_if_stale(error)
        target = self._poetry(["env", "info", "--path"], failure, prefix).strip().rpartition("\n")[2]
        if os.path.realpath(target) != os.path.realpath(prefix):
            raise CannotTell(f"{failure}: Poetry would install into {target}. Give that environment as the stack.")
        try:
            self._poetry(["install", "--compile", *flags], failure, prefix)
        except CannotTell as error:
            self._refuse_if_stale(error)
            raise

    def _refuse_if_stale(self, error: CannotTell) -> None:
        if re.search(_STALE, str(error)):
            stale = f"{self.folder / 'poetry.lock'}: is stale: it does not match pyproject.toml. Run `poetry lock`."
            raise BadInput(stale) from None

    def _poetry(self, arguments: Sequence[str], failure: str, prefix: Path) -> str:
        command = [*arguments, "--no-interaction", "--no-ansi"]
        with tempfile.TemporaryDirectory() as empty:
            # Poetry ignores VIRTUAL_ENV in conda's base, and after `poetry env use`, which it records at this path.
            variables = {
                "VIRTUAL_ENV": str(prefix),
                "CONDA_DEFAULT_ENV": "",
                "CONDA_PREFIX": "",
                "POETRY_VIRTUALENVS_PATH": empty,
                "POETRY_VIRTUALENVS_CREATE": "true",
                "POETRY_VIRTUALENVS_IN_PROJECT": "false",
            }
            if poetry := shutil.which("poetry"):
                return capture([poetry, *command], failure, cwd=self.folder, env={**os.environ, **variables})
            variables |= indexes.variables_for(Recipe(""))
            return uv(["tool", "run", "poetry", *command], failure, cwd=self.folder, **variables)


def _names(dependencies: Iterable[Any], counts: Callable[[object], bool] = lambda _: True) -> set[str]:
    """From a list of requirements, or from one of Poetry's tables."""
    pairs = dependencies.items() if isinstance(dependencies, dict) else ((line, line) for line in dependencies)
    return {name_in(name) for name, details in pairs if isinstance(name, str) and counts(details)}


def _is_plain(details: object) -> bool:
    """Whether a dependency is installed with no extra."""
    if isinstance(details, list):
        return any(map(_is_plain, details))
    if isinstance(details, dict):
        return not details.get("optional") and _is_plain(details.get("markers", ""))
    return not re.search(r"extra *==", str(details))


def _as_specifier(pythons: str) -> str:
    """Poetry's range of Pythons as uv reads one, or nothing."""
    first = pythons.partition("||")[0].strip()
    if short := re.fullmatch(r"([~^]) *3\.(\d+)(\.\d+)?", first):
        return f">=3.{short[2]}{short[3] or ''},<{'4' if short[1] == '^' else f'3.{int(short[2]) + 1}'}"
    bounds = re.findall(r"([<>=!~]*) *(\d[\d.*]*)", first)
    return ",".join(f"{operator or '=='}{version}" for operator, version in bounds)


def _options(sources: list[dict[str, str]], locked: list[dict[str, Any]]) -> Iterator[str]:
    def is_primary(source: dict[str, str]) -> bool:
        return source.get("priority", "primary") in ("primary", "default") and not source.get("secondary")

    # A primary source takes PyPI's place, unless PyPI is listed too.
    needs_main = all("url" in source for source in sources)
    for source in sources:
        if not (link := source.get("url", "")):
            continue
        if re.search(r"\.html?$", link):
            yield f"{PAGE} {link}"
        elif source.get("priority") == "explicit":
            served = (each["name"] for each in locked if each.get("source", {}).get("reference") == source["name"])
            yield from (indexes.page_in(link, package) for package in served)
        else:
            yield f"{MAIN if needs_main and is_primary(source) else EXTRA} {link}"
            needs_main = needs_main and not is_primary(source)

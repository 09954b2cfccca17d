"""Where a project states its versions, and which statement counts when there are several."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import FRAMEWORKS, LIBRARIES, PYG_EXTENSIONS, base_version
from gnnrepro.runner.lookup import project_files
from gnnrepro.runner.lookup.project_files import Reader
from gnnrepro.runner.lookup.versions import Versions, any_of

_LISTS = r"(requirements|reqs)"
_CONDA = r"(environments?|envs?|conda)"
# Patterns of paths below a folder, the most exact first. The files that match one pattern are alternatives.
_REQUIRED: tuple[tuple[str, Reader], ...] = (
    (r"(uv|poetry|pdm|pipfile)\.lock", project_files.lock),
    (rf"{_LISTS}([._-](lock|frozen|freeze)(\.txt)?)", project_files.requirements),
    (rf"{_LISTS}\.txt|{_LISTS}/(base|main|common|core|prod|runtime|requirements)\.txt", project_files.requirements),
    (r"environment\.ya?ml", project_files.requirements),
    (rf"([^/]*[._-])?{_LISTS}([._-][^/]*)?\.(txt|in)|{_LISTS}/.*\.(txt|in)", project_files.requirements),
    (rf"([^/]*[._-])?{_CONDA}([._-][^/]*)?\.ya?ml|{_CONDA}/.*\.ya?ml", project_files.requirements),
    (r"pyproject\.toml", project_files.pyproject),
    (r"setup\.cfg", project_files.setup_cfg),
    (r"setup\.py", project_files.setup_py),
)
_OPTIONAL: tuple[tuple[str, Reader], ...] = (
    (r"pyproject\.toml", project_files.pyproject_extras),
    (r"setup\.cfg", project_files.setup_cfg_extras),
    (r"setup\.py", project_files.setup_py_extras),
)
_FOR_THE_DOCS = re.compile(r"(?<![a-z])(docs?|rtd)(?![a-z])")
_NOT_FOR_CONDA = "unknown key|expected `key: value`|needs a `dependencies`"


@dataclass(frozen=True)
class Stated:
    versions: Versions
    origins: dict[str, str]  # The file that each package's version is from.
    warnings: list[str]


def stated_in(project: Path) -> Stated:
    """The nearest and most exact file that names a package counts. A later one may narrow its range."""
    reading = _Reading(Path(os.path.abspath(project)))
    required: list[Versions] = []
    optional: list[Versions] = []
    installed = None
    for folder in _up_to_the_root(reading.project):
        if not installed and (installed := reading.environment_in(folder)):
            required.append(installed)
        names = _names_in(folder)
        optional += reading.statements(folder, names, _OPTIONAL)
        required += reading.statements(folder, names, _REQUIRED)

    chosen: dict[str, Versions] = {}
    for statement in required:
        for package in (*statement.exact, *statement.ranges):
            earlier = chosen.setdefault(package, statement)
            if earlier is statement:
                continue
            if earlier.within(package, _allowed(statement, package)) is False and package in FRAMEWORKS:
                reading.warnings.append(f"{statement.name} has another {package} than {earlier.name}, which counts")
            elif package not in earlier.exact and statement.within(package, _allowed(earlier, package)):
                chosen[package] = statement
    for statement in optional:  # An extra need not be installed, so it narrows nothing.
        chosen = {name: statement for name in (*statement.exact, *statement.ranges) if name in FRAMEWORKS} | chosen

    def may_omit(package: str) -> bool:
        # PyG's extensions are often installed by hand, after the rest.
        unasked = package == "torch" or package in PYG_EXTENSIONS or package not in LIBRARIES
        return installed.may_omit(package) if installed else unasked

    exact = {package: each.exact[package] for package, each in chosen.items() if package in each.exact}
    ranges = {package: each.ranges[package] for package, each in chosen.items() if package not in exact}
    origins = {package: each.name for package, each in chosen.items()}
    return Stated(Versions(str(project), exact, ranges, may_omit), origins, list(dict.fromkeys(reading.warnings)))


def _allowed(versions: Versions, package: str) -> str:
    return f"=={base_version(versions.exact[package])}" if package in versions.exact else versions.ranges[package]


def _names_a_framework(versions: Versions) -> bool:
    return any(map(versions.has, FRAMEWORKS))


def _up_to_the_root(project: Path) -> list[Path]:
    """Outside a repository, only a package or a `src` is taken for a part of the folder above it."""
    home = Path(os.path.expanduser("~"))
    folders = [project, *takewhile(lambda folder: folder != home, project.parents)]
    for count, folder in enumerate(folders, 1):
        if os.path.exists(folder / ".git"):
            return folders[:count]
    inner = takewhile(lambda each: each.name == "src" or os.path.isfile(each / "__init__.py"), folders)
    return folders[: len(list(inner)) + 1]


def _entries(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _names_in(folder: Path) -> list[str]:
    names = _entries(folder)
    usual = [name for name in names if re.fullmatch(f"{_LISTS}|{_CONDA}", name.lower())]
    names += [f"{name}/{inner}" for name in usual for inner in _entries(folder / name)]
    return [name for name in names if not _FOR_THE_DOCS.search(name.lower())]


class _Reading:
    def __init__(self, project: Path) -> None:
        self.project = project.parent if os.path.isfile(project) else project
        self.warnings: list[str] = []

    def environment_in(self, folder: Path) -> Versions | None:
        """The venvs or conda prefixes that have a framework. `.venv` is the one that tools choose."""
        marks = ("pyvenv.cfg", "conda-meta")
        prefixes = [name for name in _entries(folder) if any(os.path.exists(f"{folder}/{name}/{m}") for m in marks)]
        found = {name: self._read(folder / name, project_files.environment) for name in prefixes}
        found = {name: each for name, each in found.items() if _names_a_framework(each)}
        return found.get(".venv") or (any_of(found.values()) if found else None)

    def statements(self, folder: Path, names: list[str], kinds: tuple[tuple[str, Reader], ...]) -> Iterator[Versions]:
        for pattern, reader in kinds:
            matched = [name for name in names if re.fullmatch(pattern, name.lower()) and os.path.isfile(folder / name)]
            names = [name for name in names if name not in matched]
            found = [self._read(folder / name, reader) for name in matched]
            yield any_of(list(filter(_names_a_framework, found)) or found)

    def _read(self, path: Path, reader: Reader) -> Versions:
        name = Path(os.path.relpath(path, self.project)).as_posix()
        warn = partial(self._warn, path, name)
        try:
            found = reader(path, warn)
            return Versions(name, found.exact, found.ranges, found.may_omit)
        except BadInput as error:
            # A file such as env.yaml may as well hold a program's settings.
            if path.stem == "environment" or not re.search(_NOT_FOR_CONDA, str(error)):
                warn(str(error))
        except OSError as error:
            warn(f"{path}: cannot be read: {error.strerror}")
        except (AttributeError, TypeError, ValueError):
            warn(f"{path}: its dependencies are not laid out as its tool has them")
        return Versions(name, {})

    def _warn(self, path: Path, name: str, message: str) -> None:
        self.warnings.append(message.replace(str(path), name))

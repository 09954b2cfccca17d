"""The Python files and notebooks of a project, parsed. One that cannot be read costs a warning."""

import ast
import io
import os
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gnnrepro.model.errors import BadInput
from gnnrepro.runner import text_files
from gnnrepro.runner.project import notebooks

_SOURCES = (".py", ".pyw", ".ipynb")
_SETTINGS = (".yaml", ".yml", ".toml", ".json", ".cfg", ".ini", ".gin", ".sh")
_NOT_THE_PROJECTS = ("__pycache__", "node_modules", "site-packages", "dist-packages")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_SOURCE_LIMIT_MB = 5
_SETTINGS_LIMIT = text_files.MEGABYTE // 4  # A larger file is data.
_MOST_JSON_FILES = 200  # And so are more of them in one folder.


class Place(NamedTuple):
    """In a notebook, `line` counts from the top of `cell`."""

    file: str
    cell: int
    line: int

    def __str__(self) -> str:
        return f"{self.file}:cell {self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"

    def as_json(self) -> dict[str, object]:
        return {"file": self.file, "line": self.line, **({"cell": self.cell} if self.cell else {})}


@dataclass(eq=False)
class SourceFile:
    name: str  # Relative to the project.
    lines: list[str]
    tree: ast.Module
    cell_starts: dict[int, int] = field(default_factory=dict)  # The number of each cell, by its first line.

    def place(self, line: int) -> Place:
        start = max((first for first in self.cell_starts if first <= line), default=1)
        return Place(self.name, self.cell_starts.get(start, 0), line - start + 1)


@dataclass
class Files:
    sources: list[SourceFile] = field(default_factory=list)
    settings: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # A sentence for each.

    def words_in_settings(self) -> set[str]:
        small = (path for path in self.settings if path.stat().st_size <= _SETTINGS_LIMIT)
        texts = (path.read_bytes().replace(b"\0", b"").decode("ascii", "ignore") for path in small)  # UTF-16 too.
        return {word for text in texts for word in re.findall(r"[A-Za-z_][\w.]*", text)}


def read_files(project: Path) -> Files:
    if not project.exists():
        raise BadInput(f"{project}: no such folder")
    files = Files()
    top = project if project.is_dir() else project.parent
    for path in _walk(project, files) if project.is_dir() else [project]:
        name = path.relative_to(top).as_posix()
        if path.suffix.lower() in _SOURCES:
            try:
                files.sources.append(_parse(path, name, files.unread))
            except SyntaxError as error:
                files.unread.append(f"{name}:{error.lineno or 1} does not parse: {error.msg}")
            except (BadInput, ValueError, RecursionError, MemoryError) as error:
                files.unread.append(f"{name} was not read: {str(error).removeprefix(f'{path}: ')}")
        elif path.suffix.lower() in _SETTINGS and os.access(path, os.R_OK):
            files.settings.append(path)
    return files


def _walk(project: Path, files: Files) -> Iterator[Path]:
    """A link to a folder is followed once, after the real ones, and never to a folder that holds the project."""
    real = project.resolve()
    seen, tops = {real, *real.parents}, [project]

    def note(error: OSError) -> None:
        files.unread.append(f"{os.path.relpath(error.filename, project)} was not read: {error.strerror}")

    for top in tops:
        if top is not project and top.resolve() in seen:
            continue
        for folder, folders, names in os.walk(top, onerror=note):
            here = Path(folder)
            seen.add(here.resolve())
            kept = [name for name in sorted(folders) if _is_the_projects(here / name)]
            tops += [here / name for name in kept if (here / name).is_symlink()]
            folders[:] = [
                name for name in kept if not (here / name).is_symlink() and (here / name).resolve() not in seen
            ]
            is_data = sum(name.endswith(".json") for name in names) > _MOST_JSON_FILES
            suffixes = (*_SOURCES, *(suffix for suffix in _SETTINGS if suffix != ".json" or not is_data))
            wanted = (name for name in sorted(names) if name.lower().endswith(suffixes))
            yield from (here / name for name in wanted if os.path.isfile(here / name) and not name.startswith("._"))


def _is_the_projects(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_THE_PROJECTS:
        return False
    is_build = folder.name == "lib" and folder.parent.name == "build"
    return not is_build and not any(os.path.exists(folder / mark) for mark in _MARKS_OF_AN_ENVIRONMENT)


def _parse(path: Path, name: str, unread: list[str]) -> SourceFile:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Such as an invalid escape, which is the project's own affair.
        if path.suffix.lower() == ".ipynb":
            text, starts, unparsed = notebooks.as_one_script(path)
            unread += [f"{name}:cell {number} does not parse: {why}" for number, why in unparsed.items()]
        else:
            text, starts = _read(path), {}
        return SourceFile(name, text.split("\n"), ast.parse(text), starts)


def _read(path: Path) -> str:
    """As Python would, and else as any file that people save."""
    try:
        if path.stat().st_size <= _SOURCE_LIMIT_MB * text_files.MEGABYTE and b"\0" not in (raw := path.read_bytes()):
            encoding, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
            return io.TextIOWrapper(io.BytesIO(raw), encoding).read()
    except (OSError, SyntaxError, UnicodeError):
        pass
    return text_files.read_text(path, _SOURCE_LIMIT_MB)

"""What a STACK argument names. Reading one builds nothing, so that a mistake is reported at once."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.results import Run
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.interpreter import Interpreter, inspect, python_in
from gnnrepro.runner.stacks.matrix import MATRIX, Entry, read_matrix
from gnnrepro.runner.stacks.projects import Project, project_in
from gnnrepro.runner.stacks.recipe import Recipe, split_extras
from gnnrepro.runner.stacks.requirement_files import read_recipe
from gnnrepro.runner.yaml_files import suggestion

# A script, or a program for Linux, Windows or macOS.
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class Source:
    name: str
    content: Entry | Interpreter | Recipe | Project | Run
    arguments: tuple[str, ...]  # How to name it again on a command line.


def read_source(argument: str, matrix: Path = MATRIX) -> Source:
    entries = read_matrix(matrix)
    for name, entry in entries.items():
        if name.lower() == argument.lower():
            return Source(name, entry, (name,) if matrix == MATRIX else (name, "--matrix", str(matrix)))
    path = Path(os.path.expanduser(argument))
    folder, parts = split_extras(str(path))
    if parts and not os.path.exists(path) and (project := project_in(Path(folder or "."))):
        named = tuple(filter(None, map(str.strip, parts[1:-1].split(","))))
        return Source(argument, replace(project, parts=named), (argument,))
    if not argument or not os.path.exists(path):
        raise BadInput(
            f"`{argument}` is neither a path that exists nor a stack in {matrix.name}."
            f"{suggestion(argument, entries)} `gnnrepro stacks` lists the names."
        )
    content = _read_path(path)
    return Source(content.stack.name if isinstance(content, Run) else argument, content, (argument,))


def _read_path(path: Path) -> Interpreter | Recipe | Project | Run:
    if path.is_dir():
        if python := python_in(path):
            return _users_interpreter(python)
        if project := project_in(path):
            return project
        raise BadInput(f"{path}: this folder has no Python, no uv.lock and no poetry.lock")
    if path.name in ("uv.lock", "poetry.lock", "pyproject.toml"):
        if project := project_in(path.parent):
            return project
        raise BadInput(f"{path}: has no uv.lock or poetry.lock beside it. Lock the project, or give its environment.")
    start = _start_of(path)
    if start.startswith(_PROGRAM_STARTS) and os.access(path, os.X_OK):
        return _users_interpreter(path)
    is_json = path.suffix.lower() == ".json" or start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return read_run(path) if is_json else read_recipe(path)


def _start_of(path: Path) -> bytes:
    if not path.is_file():  # A pipe can be read only once.
        return b""
    try:
        with path.open("rb") as file:
            return file.read(64)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None


def _users_interpreter(python: Path) -> Interpreter:
    try:
        # Not resolved: a venv's Python is a link to one that lacks the venv's packages.
        interpreter = inspect(python.absolute(), user_site=True)
    except CannotTell as error:
        raise BadInput(str(error)) from None
    if int(interpreter.version.split(".")[1]) < 7:
        raise BadInput(f"{python}: is Python {interpreter.version}, and the suite needs 3.7 or later")
    return interpreter

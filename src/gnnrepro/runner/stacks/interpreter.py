"""Asking a stack's Python what it has, and starting it without our own environment leaking in."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import FRAMEWORKS, package_name
from gnnrepro.runner.processes import capture

# Read from the files, so that it works on a bare Python 3.7 and imports nothing that might be broken.
_QUESTION = """
import sys
sys.path[:] = filter(None, sys.path)
import glob, json, os, platform
found = {}
for folder in sys.path:
    for pattern in ("*.dist-info/METADATA", "*.egg-info/PKG-INFO", "*.egg-info", "EGG-INFO/PKG-INFO"):
        for path in filter(os.path.isfile, sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))):
            with open(path, encoding="utf-8", errors="replace") as file:
                head = dict(reversed([line.partition(": ")[::2] for line in file.read(4000).splitlines()]))
            if "Name" in head and "Version" in head:
                found.setdefault(head["Name"].lower().replace("_", "-").replace(".", "-"), head["Version"])
print()
print(json.dumps([platform.python_version(), sys.prefix, sys.path, found]))
"""


@dataclass(frozen=True)
class Interpreter:
    python: Path
    version: str
    prefix: Path
    search_path: list[str]
    distributions: dict[str, str]


def has_framework(interpreter: Interpreter) -> bool:
    return any(package_name(name) in FRAMEWORKS for name in interpreter.distributions)


def python_in(prefix: Path) -> Path | None:
    candidates = (prefix / name for name in ("bin/python", "bin/python3", "python.exe", "Scripts/python.exe"))
    return next((path for path in candidates if path.exists()), None)


def python_of_built(name: str, prefix: Path) -> Path:
    if python := python_in(prefix):
        return python
    raise CannotTell(f"{name}: {prefix} has lost its Python. Remove the stack with `gnnrepro stacks --remove`.")


def environment(python: Path) -> dict[str, str]:
    """Our environment variables, less those that would change what the stack's Python imports or runs."""
    hidden = ("PYTHON", "PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_XDIST_WORKER", "VIRTUAL_ENV", "HYPOTHESIS_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    # A conda prefix on Windows finds its DLLs through PATH.
    folders = [folder for folder in (python.parent, python.parent / "Library" / "bin") if folder.is_dir()]
    env["PATH"] = os.pathsep.join([*map(str, folders), env.get("PATH", os.defpath)])
    return env


def inspect(python: Path, *, user_site: bool = False) -> Interpreter:
    command: list[str | Path] = [python, "-B", *([] if user_site else ["-s"]), "-c", _QUESTION]
    printed = capture(command, f"{python} does not run as Python 3", env=environment(python))
    try:
        version, prefix, search_path, distributions = json.loads(printed.splitlines()[-1])
    except (ValueError, IndexError, TypeError):
        raise CannotTell(f"{python} does not run as Python 3") from None
    return Interpreter(python, version, Path(prefix), search_path, distributions)

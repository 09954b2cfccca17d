"""Reading the TOML of projects, of their locks and of uv's settings."""

from pathlib import Path
from typing import Any

import tomli

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.stacks.contradictions import check_digits
from gnnrepro.runner.text_files import read_text


def read_toml(path: Path, refusal: str = "not valid TOML") -> dict[str, Any]:
    try:
        return tomli.loads(read_text(path, 50))
    except RecursionError:
        raise BadInput(f"{path}: {refusal}: it is nested too deeply") from None
    except ValueError as error:
        raise BadInput(f"{path}: {refusal}: {error}") from None


def read_lock(path: Path) -> dict[str, Any]:
    """A uv.lock or a poetry.lock, whose `package` is a list of tables with a name."""
    lock = read_toml(path, "not a lock file")
    packages = lock.setdefault("package", [])
    if not isinstance(packages, list) or not all(map(_is_package, packages)):
        raise BadInput(f"{path}: not a lock file: each `package` needs a name, and its version as text")
    for package in packages:
        check_digits(f"{path}: {package['name']}", package.get("version", ""))
    return lock


def _is_package(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("name"), str) and isinstance(entry.get("version", ""), str)

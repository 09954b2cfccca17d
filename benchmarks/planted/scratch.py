"""A throwaway stack: a venv over the real one, with its own copy of a package."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gnnrepro.model.errors import CannotTell
from gnnrepro.runner.processes import capture
from gnnrepro.runner.stacks.interpreter import environment, python_of_built

from .faults import Fault

_WHERE = "import importlib.util, sys; print(importlib.util.find_spec(sys.argv[1]).submodule_search_locations[0])"


def folder_of(python: Path, package: str) -> Path:
    printed = capture([python, "-B", "-s", "-c", _WHERE, package], f"{python} lacks {package}", env=environment(python))
    return Path(printed.strip())


@contextmanager
def scratch_stack(base: Path, packages: Sequence[str], fault: Fault | None = None) -> Iterator[Path]:
    """`base` is a Python that is no venv itself. Every file is copied, so that no write can reach it."""
    with tempfile.TemporaryDirectory(prefix="planted-") as folder:
        prefix = Path(folder).resolve()
        make = [str(base), "-B", "-m", "venv", "--without-pip", "--system-site-packages", str(prefix)]
        capture(make, "cannot make a venv", env=environment(base))
        python = python_of_built("scratch", prefix)
        site = next(prefix.glob("lib/*/site-packages"))
        for package in packages:
            shutil.copytree(folder_of(base, package), site / package)
            if folder_of(python, package) != site / package:
                raise CannotTell(f"{prefix} does not import its own copy of {package}")
        if fault:
            path = site / fault.file
            path.write_text(fault.planted_in(path.read_text(encoding="utf-8")), encoding="utf-8")
            for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
                compiled.unlink()
        yield prefix

"""A throwaway view of a project: small files are copied, and the rest is linked until the script writes to it."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from gnnrepro.model.errors import CannotTell

LARGEST_COPIED, MOST_COPIED = 16 * 2**20, 128 * 2**20
_MOST_ENTRIES, _MOST_IN_A_FOLDER, _MOST_FAR_ABOVE = 20_000, 2_000, 500
_NOT_THE_PROJECTS = (".git", ".hg", ".tox", "node_modules")


@dataclass
class View:
    root: Path
    linked: dict[Path, tuple[int, int]] = field(default_factory=dict)  # The size and time of each large file.

    def of(self, path: Path) -> Path:
        """The whole path is kept, so that `../data` leads where it did."""
        return self.root.joinpath(*path.parts[1:])

    def written_through(self) -> list[Path]:
        return [path for path, stamp in self.linked.items() if _stamp(path) != stamp]


@contextmanager
def view_of(folders: Sequence[Path], root: Path) -> Iterator[View]:
    view = View(root)
    try:
        try:
            _fill(view, folders)
        except OSError as error:
            raise CannotTell(f"A view of {folders[0]} cannot be made: {error}") from None
        yield view
    finally:
        shutil.rmtree(root, ignore_errors=True)


def _fill(view: View, folders: Sequence[Path]) -> None:
    above = {parent for folder in folders for parent in folder.parents}
    for folder in folders:
        view.of(folder).mkdir(parents=True, exist_ok=True)
    files = _mirror_folders(view, folders)
    room = MOST_COPIED
    # A script is always copied, so that what it finds beside itself is in the view.
    for size, file in sorted(files, key=lambda pair: (pair[1].suffix != ".py", pair[0])):
        if size <= min(LARGEST_COPIED, room) and os.access(file, os.R_OK):
            shutil.copy2(file, view.of(file))
            room -= size
        else:
            view.of(file).symlink_to(file)
            view.linked[file] = _stamp(file)
    for parent in above:
        entries, is_near = _entries(parent), any(parent == folder.parent for folder in folders)
        for entry in entries if len(entries) <= (_MOST_ENTRIES if is_near else _MOST_FAR_ABOVE) else ():
            if not os.path.lexists(view.of(entry)):
                with suppress(OSError):  # Windows lets few users make links, and few scripts look up here.
                    view.of(entry).symlink_to(entry)


def _mirror_folders(view: View, folders: Sequence[Path]) -> list[tuple[int, Path]]:
    """Makes the folders, nearest first, and returns the files with their sizes."""
    files: list[tuple[int, Path]] = []
    seen = set(folders)
    pending = deque(map(_entries, folders))
    room = _MOST_ENTRIES
    while pending:
        for entry in pending.popleft():
            real = Path(os.path.realpath(entry)) if entry.is_symlink() else entry
            is_ours = entry.name.startswith("gnnrepro-") and view.root.is_relative_to(entry)
            if entry in folders or entry.name == "__pycache__" or is_ours:
                continue
            if os.path.isfile(entry):
                files.append((entry.stat().st_size, entry))
            elif os.path.isdir(view.of(entry)):  # It lies on the way to the script.
                pending.append(_entries(entry))
            elif entry != real and any(real.is_relative_to(folder) for folder in folders):
                view.of(entry).symlink_to(view.of(real))
            elif (inside := _inside(entry, real, seen)) is not None and len(inside) <= min(room, _MOST_IN_A_FOLDER):
                view.of(entry).mkdir()
                seen.add(real)
                room -= len(inside) + 1
                pending.append(inside)
            else:
                view.of(entry).symlink_to(real)
    return files


def _inside(entry: Path, real: Path, seen: set[Path]) -> list[Path] | None:
    """None for what is not worth entering."""
    is_environment = any(os.path.exists(entry / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    is_loop = real in seen or (entry.is_relative_to(real) and entry != real)
    is_foreign = entry.name in _NOT_THE_PROJECTS or is_environment
    return _entries(entry) if os.path.isdir(entry) and not is_foreign and not is_loop else None


def _entries(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns

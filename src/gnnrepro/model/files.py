"""Reading text however it was saved, and writing it whole or not at all."""

from __future__ import annotations

import codecs
import json
import os
import re
import shutil
import sys
import uuid
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput

MEGABYTE = 2**20
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Invisible characters, a terminal's colours, and the fences around a block that was copied from Markdown.
_STRAYS = re.compile(r"[\ufeff\u200b\x1a]|\x1b\[[0-9;]*m|^```\w*$", re.MULTILINE)


def encoding_of(start: bytes) -> str:
    """The encoding of a file, judged from its first bytes."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if start[:4].count(0) == 2:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def read_text(path: Path, limit_mb: int = 5) -> str:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # Zero for a pipe.
            # Asking for the limit allocates it, which takes longer than reading a small file.
            raw = b"" if size > limit_mb * MEGABYTE else file.read(-1 if size else limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    if max(size, len(raw)) > limit_mb * MEGABYTE:
        raise BadInput(f"{path}: larger than the limit of {limit_mb} MB")
    encoding = encoding_of(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise BadInput(f"{path}: not valid {encoding} text; it may be cut off") from None
        text = raw.decode("cp1252", "replace")  # What an older Windows editor saves.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"{path}, line {line}: not a text file, or one that mixes encodings, as PowerShell's >> can")
    return text


def read_typed(path: Path) -> str:
    """A file that people write, less what copying and joining leave in it."""
    return _STRAYS.sub("", read_text(path, 1)).replace("\N{NO-BREAK SPACE}", " ")


def check_writable(path: Path) -> None:
    """Refuse an output path before the long work, not after it."""
    if os.path.isdir(path):
        raise BadInput(f"{path}: is a folder, and a file name is needed")
    if is_our_output(path) or _is_stream(path):
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise BadInput(f"{path}: cannot be written, because it is read-only")
    parents = Path(os.path.realpath(path)).parents
    folder = next(filter(os.path.exists, parents), path.parent)
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise BadInput(f"{path}: cannot be written, because {folder} is not a writable folder")


def write_text(path: Path, text: str) -> None:
    data = text.encode("utf-8", "backslashreplace")
    try:
        if is_our_output(path):
            sys.stdout.flush()
            with open(1, "wb", closefd=False) as output:
                output.write(data)
        elif _is_stream(path):
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)  # A link stays a link.
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from None


def is_our_output(path: Path) -> bool:
    """/dev/stdout, which may lead to a file that the shell holds open."""
    try:
        status = os.stat(path)
        return bool(status.st_ino) and os.path.samestat(status, os.fstat(1))
    except OSError:
        return False


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_json(path: Path, data: object) -> None:
    write_text(path, json.dumps(data, indent=1) + "\n")


def read_json(path: Path, limit_mb: int = 5) -> Any:
    try:
        return json.loads(read_text(path, limit_mb), object_pairs_hook=partial(_without_twins, path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: cut off, or not JSON: {error}") from None


def _without_twins(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """json would keep the last of two, and lose the first in silence."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((twin, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise BadInput(f"{path}: the key {twin[:80]!a} appears twice in one object")
    return found


def check_format(path: Path, data: object, newest: int, what: str) -> None:
    found = data.get("format") if isinstance(data, dict) else None
    number = isinstance(found, (int, float, str)) and re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", str(found))
    if not number:
        raise BadInput(f"{path}: not a {what}: it has no `format` number (the current one is {newest})")
    if int(number[1]) > newest:
        raise BadInput(f"{path}: has format {found}, and this gnnrepro reads up to {newest}; upgrade gnn-repros")

"""Reading text however it was saved, and writing it whole or not at all."""

from __future__ import annotations

import codecs
import json
import os
import uuid
from contextlib import suppress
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
            raw = file.read(limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    if len(raw) > limit_mb * MEGABYTE:
        raise BadInput(f"{path}: larger than the limit of {limit_mb} MB")
    encoding = encoding_of(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise BadInput(f"{path}: not valid {encoding} text; it may be cut off") from None
        text = raw.decode("cp1252", "replace")  # What an older Windows editor saves.
    if "\0" in text:
        raise BadInput(f"{path}: not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_writable(path: Path) -> None:
    """Refuse an output path before the long work, not after it."""
    if path.is_dir():
        raise BadInput(f"{path}: is a folder, and a file name is needed")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadInput(f"{path}: cannot be written, because {folder} is not a writable folder")


def write_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        if path.is_char_device() or path.is_fifo():  # /dev/stdout is written to, never replaced.
            path.write_text(text, encoding="utf-8")
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_json(path: Path, data: object) -> None:
    write_text(path, json.dumps(data, indent=1) + "\n")


def read_json(path: Path, limit_mb: int = 5) -> Any:
    try:
        return json.loads(read_text(path, limit_mb))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: cut off, or not JSON: {error}") from None


def check_format(path: Path, data: object, newest: int, what: str) -> None:
    found = data.get("format") if isinstance(data, dict) else None
    if not str(found).isdecimal() or int(str(found)) < 1:
        raise BadInput(f"{path}: not a {what}: it has no `format` number (the current one is {newest})")
    if int(str(found)) > newest:
        raise BadInput(f"{path}: has format {found}, and this gnnrepro reads up to {newest}; upgrade gnn-repros")

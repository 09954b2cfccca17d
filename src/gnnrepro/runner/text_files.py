"""Reading the files that people give us, however they were saved."""

import json
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import chardet

from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import FORMAT

MEGABYTE = 2**20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Invisible characters, a terminal's colours, and the fences around a block that was copied from Markdown.
_STRAYS = re.compile(r"[\ufeff\u200b\x1a]|\x1b\[[0-9;]*m|^```\w*$", re.MULTILINE)


def encoding_of(raw: bytes) -> str:
    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_text(path: Path, limit_mb: int = 5) -> str:
    try:
        with path.open("rb") as file:
            raw = b"" if path.stat().st_size > limit_mb * MEGABYTE else file.read(limit_mb * MEGABYTE + 1)
        size = max(path.stat().st_size, len(raw))  # A pipe has none until it is read.
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    if size > limit_mb * MEGABYTE:
        raise BadInput(f"{path}: larger than the limit of {limit_mb} MB")
    try:
        text = raw.decode(encoding_of(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not valid {error.encoding} text; it may be cut off") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"{path}, line {line}: not a text file, or one that mixes encodings, as PowerShell's >> can")
    return text


def read_typed(path: Path) -> str:
    """A file that people write, less what copying and joining leave in it."""
    return _STRAYS.sub("", read_text(path, 1)).replace("\N{NO-BREAK SPACE}", " ")


def read_json(path: Path, limit_mb: int = 5) -> Any:
    try:
        return json.loads(read_text(path, limit_mb), object_pairs_hook=partial(_without_twins, path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: cut off, or not JSON: {error}") from None


def read_stored(path: Path, what: str, limit_mb: int = 5) -> Any:
    """A JSON file of ours, of the current format."""
    return check_format(path, read_json(path, limit_mb), what)


def _without_twins(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """json would keep the last of two, and lose the first in silence."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((twin, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise BadInput(f"{path}: the key {twin[:80]!a} appears twice in one object")
    return found


def check_format(path: Path, data: Any, what: str) -> Any:
    found = data.get("format") if isinstance(data, dict) else None
    number = isinstance(found, (int, float, str)) and re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", str(found))
    if not number:
        raise BadInput(f"{path}: not a {what}: it has no `format` number (the current one is {FORMAT})")
    if int(number[1]) > FORMAT:
        raise BadInput(f"{path}: has format {found}, and this gnnrepro reads up to {FORMAT}; upgrade gnn-repros")
    return data

"""A test's id, taken apart once."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from gnnrepro.model.cells import CELLS, CellName
from gnnrepro.model.packages import LIBRARIES, module_name

# How the ids begin of the tests that are no module's.
IMPORT_TESTS = "imports::"
USER_TESTS = "yours:"
SAVED_TESTS = "saved:"
PROJECT_TESTS = "project:"
SCRIPT_TESTS = "script:"
IMPORT_TEST_IDS = {library: IMPORT_TESTS + module_name(library) for library in LIBRARIES}


class ParsedId(NamedTuple):
    """`saved:properties/pyg/attention.py::GATConv[cpu-fp32-full]` has every part."""

    path: str
    name: str
    cell: CellName
    home: str  # The path, after `saved:` or `yours:` if the gate has put one before it.
    without_cell: str
    for_pytest: str  # Without that prefix.
    is_import: bool
    is_users: bool
    is_saved: bool


@lru_cache(maxsize=None)
def parse_id(text: str) -> ParsedId:
    is_users, is_saved = text.startswith(USER_TESTS), text.startswith(SAVED_TESTS)
    own = text.partition(":")[2] if is_users or is_saved else text
    function, _, bracketed = text.partition("[")
    home = text.partition("::")[0]
    path, _, name = own.partition("[")[0].partition("::")
    cell = "" if is_users else bracketed[:-1]
    label, *settings = cell.rsplit("-", 3)
    variant = f"[{label}]" if len(settings) == 3 and "-".join(settings) in CELLS else ""  # Of `parametrize`.
    cell = "-".join(settings) if variant else cell
    name, without_cell, named = name + variant, function + variant, CELLS.get(cell) or CellName(cell)
    return ParsedId(path, name, named, home, without_cell, own, text.startswith(IMPORT_TESTS), is_users, is_saved)

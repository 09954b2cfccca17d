"""Changing source text at the places that its syntax tree names.

`ast.unparse` would lose the comments, and PyG reads some of those as code.
"""

import ast
from collections.abc import Iterable, Iterator

Located = ast.expr | ast.stmt


def replaced(text: str, changes: Iterable[tuple[Located, str]]) -> str:
    """The nodes must not overlap."""
    raw = text.encode()  # Columns count bytes.
    starts = [0, 0]
    for line in raw.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    for node, new in sorted(changes, key=lambda change: (change[0].lineno, change[0].col_offset), reverse=True):
        start, end = starts[node.lineno] + node.col_offset, starts[last_line(node)] + (node.end_col_offset or 0)
        raw = raw[:start] + new.encode() + raw[end:]
    return raw.decode()


def with_lines(text: str, first: int, last: int, new: Iterable[str] = ()) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[: first - 1], *new, *lines[last:]])


def without(text: str, statement: ast.stmt, block: list[ast.stmt]) -> str:
    """Remove a statement with the comments above it. A block cannot be left empty."""
    filler = [" " * statement.col_offset + "pass"] if len(block) == 1 else []
    return with_lines(text, first_line(statement, text.split("\n")), last_line(statement), filler)


def first_line(statement: ast.stmt, lines: list[str]) -> int:
    """Where it starts, with its decorators and the comments directly above."""
    line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    while line > 1 and lines[line - 2].lstrip().startswith("#"):
        line -= 1
    return line


def last_line(node: Located) -> int:
    return node.end_lineno or node.lineno


def blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    """Every list of statements, outermost first."""
    for node in ast.walk(tree):
        for name in ("body", "orelse", "finalbody"):
            block = getattr(node, name, None)
            if block and isinstance(block, list):
                yield block

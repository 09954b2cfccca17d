"""Every one-line edit that the operators can make to the function bodies of a source file."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_OPERATORS = {
    "+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "//", "**": "*", "&": "|", "|": "&",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "and": "or", "or": "and",
}  # fmt: skip
_REDUCTIONS = {"sum": "mean", "add": "mean", "mean": "sum", "max": "min", "min": "max", "amax": "amin", "amin": "amax"}
_ENDS = [("src", "dst"), ("srcdata", "dstdata"), ("row", "col"), ("u", "v"), ("i", "j"), ("in", "out"), ("l", "r")]
_OTHER_END = {word: other for pair in _ENDS for word, other in (pair, pair[::-1])}
# PyG reads the keywords of these calls from the file, which a swapped code object does not change.
_READ_FROM_SOURCE = ("propagate", "edge_updater")

Place = tuple[int, int]  # A line from 1, and a column in bytes, as `ast` counts them.
Edit = tuple[str, Place, Place, str]  # The operator, from, to, and the new text.


@dataclass(frozen=True, order=True)
class Mutation:
    line: int
    operator: str
    before: str
    after: str
    function: str


def mutations_of(source: str) -> list[Mutation]:
    text = _Text(source)
    found = set()
    for function, node in _nodes(ast.parse(source), (), in_function=False):
        for operator, start, end, new in _edits(node, text):
            line = text.lines[start[0] - 1]
            after = line[: start[1]] + new.encode() + line[end[1] :]
            if start[0] == end[0] and after != line:
                found.add(Mutation(start[0], operator, line.decode(), after.decode(), function))
    return sorted(found)


class _Text:
    def __init__(self, source: str) -> None:
        self.lines = source.encode().split(b"\n")

    def between(self, start: Place, end: Place) -> str:
        return self.lines[start[0] - 1][start[1] : end[1]].decode() if start[0] == end[0] else ""

    def of(self, node: ast.expr) -> str:
        return self.between(*_span(node))


def _span(node: ast.expr | ast.stmt | ast.keyword) -> tuple[Place, Place]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _nodes(node: ast.AST, names: tuple[str, ...], *, in_function: bool) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, ast.Assert | ast.Raise | ast.JoinedStr):  # They check input or word a message.
        return
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        names, children = (*names, node.name), list(node.body)
        in_function = in_function or isinstance(node, ast.FunctionDef)
    elif in_function:
        yield ".".join(names), node
    for child in children:
        yield from _nodes(child, names, in_function=in_function)


def _edits(node: ast.AST, text: _Text) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
            yield from _swap_operator("arithmetic", left, right, text)
        case ast.Compare(left=left, comparators=[right]):
            yield from _swap_operator("comparison", left, right, text)
        case ast.BoolOp(values=[left, right, *_]):
            yield from _swap_operator("condition", left, right, text)
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand) if text.of(node):
            yield "sign", *_span(node), f"({text.of(operand)})"
        case ast.If(test=test) | ast.IfExp(test=test):
            yield "condition", *_span(test), f"not ({text.of(test)})"
        case ast.Constant(value=bool(value)):
            yield "constant", *_span(node), str(not value)
        case ast.Constant(value=int(value)):
            yield "constant", *_span(node), str(0 if value == 1 else value + 1)
        case ast.Constant(value=float(value)):
            yield "constant", *_span(node), str(value * 2 or 1.0)
        case ast.Constant(value=str(value)) if value in _REDUCTIONS:
            yield "reduction", *_span(node), repr(_REDUCTIONS[value])
        case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name, ctx=ast.Load()):
            yield from _rename(name, _span(node)[1])
        case ast.Call():
            yield from _change_arguments(node, text)
    if isinstance(node, ast.Assign | ast.Return) and isinstance(node.value, ast.Call | ast.BinOp | ast.Subscript):
        yield "detach", *_span(node.value), f"({text.of(node.value)}).detach()"
    if isinstance(node, ast.stmt) and _can_be_dropped(node):
        yield "drop statement", *_span(node), "pass"


def _swap_operator(operator: str, left: ast.expr, right: ast.expr, text: _Text) -> Iterator[Edit]:
    start, end = _span(left)[1], _span(right)[0]
    gap = text.between(start, end)
    symbol = gap.strip("() ")
    symbol = symbol if symbol in _OPERATORS else symbol.removesuffix("=")
    if symbol in _OPERATORS:
        yield operator, start, end, gap.replace(symbol, _OPERATORS[symbol])


def _rename(name: str, end: Place) -> Iterator[Edit]:
    for operator, others in (("reduction", _REDUCTIONS), ("source and destination", _OTHER_END)):
        new = "_".join(others.get(word, word) for word in name.split("_"))
        yield operator, (end[0], end[1] - len(name.encode())), end, new


def _change_arguments(call: ast.Call, text: _Text) -> Iterator[Edit]:
    for first, second in pairwise(call.args):
        gap = text.between(_span(first)[1], _span(second)[0])
        if gap.strip() == ",":
            yield "swap arguments", _span(first)[0], _span(second)[1], text.of(second) + gap + text.of(first)
    for keyword in call.keywords if getattr(call.func, "attr", "") not in _READ_FROM_SOURCE else ():
        start, (line, column) = _span(keyword)
        comma = re.match(rb"\s*,\s*", text.lines[line - 1][column:])
        yield "drop keyword", start, (line, column + (comma.end() if comma else 0)), ""


def _can_be_dropped(node: ast.stmt) -> bool:
    """Not the first assignment of a name: without it there is only a NameError, which any test finds."""
    match node:
        case ast.AugAssign() | ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript()]):
            return True
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(value))
    return False

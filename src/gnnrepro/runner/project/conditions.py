"""A trigger's condition, judged in three values: it holds, it does not, or the source does not say (None)."""

import ast
import operator
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from gnnrepro.runner.project.library_index import canonical
from gnnrepro.runner.project.values import Library, Literal, Vague, Values, just, literal

Truth = bool | None
# From a part of a condition, such as `heads`, `call.edge_weight` or `given(bias)`, to what it may be.
Facts = Callable[[str], Values]
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_NEGATED = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}
_text = cache(ast.unparse)
_IN_WORDS = {
    r"not given\((.*?)\)": r"\1 is left out",
    r"given\((.*?)\)": r"\1 is passed",
    r"uncalled\(\)": "it is read and not called",
    r"discarded\(\)|call\.discarded": "its result is not kept",
    r"unpacked\(\)|call\.unpacked": "the number of names that take its result",
    r"not defines\('(.*?)'\)": r"your subclass lacks \1",
    r"defines\('(.*?)'\)": r"your subclass has \1",
    r"accepts\('(.*?)'\)": r"the number of arguments that your \1 takes",
    r"\barg(\d)": r"argument \1",
    r"\bcall\.": "the call's ",
}


def in_words(condition: str) -> str:
    for pattern, words in _IN_WORDS.items():
        condition = re.sub(pattern, words, condition)
    return condition


def all_of(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return False if False in seen else None if None in seen else True


def any_of(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return True if True in seen else None if None in seen else False


def _agreed(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return seen.pop() if len(seen) == 1 else None


def _opposite(truth: Truth) -> Truth:
    return None if truth is None else not truth


@cache
def _parsed(condition: str) -> ast.expr:
    return ast.parse(condition, mode="eval").body


def holds(condition: str, facts: Facts) -> Truth:
    """A list among the facts is a Literal of a tuple of values. Its kind is `list` if their number is unknown."""
    return _truth(_parsed(condition), facts) if condition else True


def unmet_parts(condition: str, facts: Facts) -> set[str]:
    """The names in those parts of a condition that the facts do not meet."""

    def parts(node: ast.expr) -> list[ast.expr]:
        return [part for each in node.values for part in parts(each)] if isinstance(node, ast.BoolOp) else [node]

    unmet = (part for part in (parts(_parsed(condition)) if condition else ()) if not _truth(part, facts))
    return {_text(each) for part in unmet for each in ast.walk(part) if isinstance(each, (ast.Name, ast.Attribute))}


def _truth(node: ast.expr, facts: Facts) -> Truth:
    match node:
        case ast.BoolOp():
            return (all_of if isinstance(node.op, ast.And) else any_of)(_truth(each, facts) for each in node.values)
        case ast.UnaryOp(op=ast.Not()):
            return _opposite(_truth(node.operand, facts))
        case ast.Compare():
            sides = [_side(each, facts) for each in (node.left, *node.comparators)]
            steps = zip(sides, node.ops, sides[1:], strict=False)
            return all_of(_agreed(_compared(a, type(op), b) for a in left for b in right) for left, op, right in steps)
    return _agreed(bool(each.value) if isinstance(each, Literal) else None for each in _side(node, facts))


def _side(node: ast.expr, facts: Facts) -> Values:
    match node:
        case ast.List() | ast.Tuple():
            return literal(tuple(value for each in node.elts for value in _side(each, facts)))
        case ast.Constant() | ast.UnaryOp():
            return literal(ast.literal_eval(node))
        case ast.Attribute() if not _text(node).startswith("call."):
            return just(Library(_text(node), ""))
    return facts(_text(node))


def _compared(left: Any, how: type[ast.cmpop], right: Any) -> Truth:
    if how in _NEGATED:
        return _opposite(_compared(left, _NEGATED[how], right))
    if how is ast.In:
        is_list = isinstance(right, Literal) and right.kind in (tuple, list)
        return any_of(_is_same(left, each) for each in right.value) if is_list else _is_same(left, right)
    if how in _ORDERS:
        numbers = [each.value for each in (left, right) if isinstance(each, Literal)]
        if any(not isinstance(each, (int, float)) for each in numbers):
            return False
        return bool(_ORDERS[how](*numbers)) if len(numbers) == 2 else None
    return _is_same(left, right)


def _is_same(left: Any, right: Any) -> Truth:
    if isinstance(left, Literal) and isinstance(right, Literal):
        if left.kind is right.kind is tuple and len(left.value) == len(right.value):
            return all_of(map(_is_same, left.value, right.value))
        return None if {left.kind, right.kind} == {tuple, list} else left == right
    if isinstance(left, Library) and isinstance(right, Library):
        return canonical(left.name) == canonical(right.name)
    if {left, right} & {Vague.UNKNOWN, Vague.FROM_OUTSIDE}:
        return None
    is_open = any(isinstance(each, Vague) for each in (left, right))
    return None if is_open and Literal(type(None), None) not in (left, right) else False

"""Which argument of a call fills a parameter."""

import ast
from typing import TYPE_CHECKING, Any

from gnnrepro.runner.project.scopes import Expression
from gnnrepro.runner.project.values import NOTHING, UNKNOWN, Call, Container, Extras, Values

if TYPE_CHECKING:
    from gnnrepro.runner.project.evaluation import Evaluator


def default_of(name: str, parameters: ast.arguments) -> Any:
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    defaults: dict[str, Any] = dict(zip(reversed(positional), reversed(parameters.defaults), strict=False))
    defaults |= zip((each.arg for each in parameters.kwonlyargs), parameters.kw_defaults, strict=True)
    return defaults.get(name)


def passed(name: str, call: Call, parameters: ast.arguments | None, evaluator: "Evaluator") -> tuple[Values, bool]:
    """What may be passed for a parameter, and whether it may be left out. Without `parameters`, only keywords tell."""
    at, node = call.at, call.at.node
    for keyword in node.keywords:
        if keyword.arg == name:
            return evaluator.values(at.of(keyword.value)), False
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)] if parameters else []
    found = UNKNOWN if node.args and not parameters else NOTHING
    if name in positional:
        place = positional.index(name) - call.skipped
        if place < 0:
            return evaluator.receiver_of(at), False
        if any(isinstance(each, ast.Starred) for each in node.args[: place + 1]):
            found = UNKNOWN
        elif place < len(node.args):
            return evaluator.values(at.of(node.args[place])), False
    may_be_absent = True
    for spread in (keyword.value for keyword in node.keywords if keyword.arg is None):
        values, absent = _in_dict(name, evaluator.values(at.of(spread)), evaluator)
        found, may_be_absent = found | values, may_be_absent and absent
    return found, may_be_absent


def written_for(name: str, call: Call, parameters: ast.arguments | None) -> Expression | None:
    """The argument itself, where the call spells it out."""
    node = call.at.node
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)] if parameters else []
    written = dict(zip(positional[call.skipped :], node.args, strict=False)) | {
        each.arg: each for each in node.keywords
    }
    return call.at.of(written[name]) if name in written else None


def at_position(place: int, call: Call, evaluator: "Evaluator") -> tuple[Values, bool]:
    """The same for a place among the arguments that have no keyword, whichever parameter it fills."""
    arguments, place = call.at.node.args, place - call.skipped
    if place < 0:
        return evaluator.receiver_of(call.at), False
    if any(isinstance(each, ast.Starred) for each in arguments[: place + 1]):
        return UNKNOWN, True
    return (evaluator.values(call.at.of(arguments[place])), False) if place < len(arguments) else (NOTHING, True)


def _in_dict(name: str, dicts: Values, evaluator: "Evaluator") -> tuple[Values, bool]:
    found, may_be_absent = NOTHING, not dicts
    for each in dicts:
        values, absent = UNKNOWN, True
        if isinstance(each, Container):
            named = [value for key, value in each.entries if key == name]
            is_open = any(key is None for key, _ in each.entries)
            values, absent = evaluator.union(named) | (UNKNOWN if is_open else NOTHING), not named
        elif isinstance(each, Extras):
            values, absent = evaluator.from_callers(name, each.of)
        found, may_be_absent = found | values, may_be_absent or absent
    return found, may_be_absent

"""What a call gives, and which of the project's functions it enters."""

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gnnrepro.runner.project import containers, library_index, library_types, lookups
from gnnrepro.runner.project.scopes import Expression, Scope
from gnnrepro.runner.project.values import (
    NONE,
    NOTHING,
    PLAIN,
    SOMETHING,
    UNKNOWN,
    Call,
    Container,
    Defined,
    Foreign,
    Instance,
    Library,
    Literal,
    Member,
    Parent,
    Value,
    Values,
    just,
)

if TYPE_CHECKING:
    from gnnrepro.runner.project.evaluation import Evaluator

_GIVE_THEIR_ARGUMENT = ("copy.copy", "copy.deepcopy", "tqdm.tqdm", "tqdm.auto.tqdm", "iter", "collections.OrderedDict")
_GIVE_ITS_ENTRIES = ("list", "tuple", "sorted", "reversed", "set")
_GIVE_PLAIN_VALUES = (
    *("numpy", "scipy", "pandas", "sklearn", "networkx", "os", "re", "math", "json", "yaml", "time", "argparse"),
    *("collections", "len", "int", "float", "str", "bool", "range", "vars", "open"),
)


def entered(callee: Value, at: Expression, evaluator: "Evaluator") -> Iterator[tuple[Scope, Call]]:
    methods = NOTHING
    if isinstance(callee, Defined) and not callee.scope.is_class:
        methods = just(callee)
    elif isinstance(callee, Defined):
        methods = lookups.attribute(Instance(callee.scope), "__init__", evaluator)
    elif isinstance(callee, Instance) and isinstance(callee.kind, Scope):
        methods = lookups.attribute(callee, "__call__", evaluator) | lookups.attribute(callee, "forward", evaluator)
    for method in methods:
        if isinstance(method, Defined) and not method.scope.is_class:
            yield method.scope, Call(at, int(method.is_bound))


def of_call(callee: Value, at: Expression, evaluator: "Evaluator") -> Values:
    match callee:
        case Library() if callee.name in library_types.CONTAINERS:
            return _first_argument(at, evaluator) if at.node.args else just(Container((), False, False))
        case Library() if library_types.is_made_by_calling(callee.name):
            return just(Instance(callee.name, at))
        case Library():
            return library_types.result_of(callee.name)
        case Member() if callee.name in library_types.SAME_AGAIN:
            return just(callee.of)
        case Member():
            return library_types.result_of(f"{callee.owner}.{callee.name}")
        case Defined() if callee.scope.is_class:
            return just(Instance(callee.scope, at))
        case Instance(kind=str() as kind):
            is_transform = library_types.TRANSFORM in library_index.lineage(kind) and "Split" not in kind
            return _first_argument(at, evaluator) if is_transform else SOMETHING
        case Defined() | Instance():
            returned = (_returned(function, call, evaluator) for function, call in entered(callee, at, evaluator))
            return NOTHING.union(*returned) or UNKNOWN
        case Foreign():
            return _of_foreign(callee.name, at, evaluator)
        case Literal(value=None):
            return NOTHING
    return _of_unknown(at, evaluator)


def _first_argument(at: Expression, evaluator: "Evaluator") -> Values:
    return evaluator.values(at.of(at.node.args[0])) if at.node.args else UNKNOWN


def _returned(function: Scope, call: Call, evaluator: "Evaluator") -> Values:
    return evaluator.called_from(function, call).union(function.returns) if function.returns else NONE | UNKNOWN


def _of_unknown(at: Expression, evaluator: "Evaluator") -> Values:
    """An unknown function that is handed a layer mostly wraps it, so a call of the result may be the layer's."""
    method = getattr(at.node.func, "attr", "")
    if method in library_types.SAME_AGAIN or library_types.TENSOR_METHODS.fullmatch(method):
        return SOMETHING
    wrapped = (each for each in _first_argument(at, evaluator) if isinstance(each, Instance) and each.made)
    return UNKNOWN | {each for each in wrapped if isinstance(each.kind, Scope) or ".nn." in each.kind}


def _of_foreign(name: str, at: Expression, evaluator: "Evaluator") -> Values:
    arguments = at.node.args
    if name == "super":
        classes = [scope for scope in at.scope.and_outer() if scope.is_class]
        return just(Parent(classes[0])) if classes else UNKNOWN
    if name == "getattr" and len(arguments) > 1:
        return _of_getattr(at, evaluator)
    if name in _GIVE_THEIR_ARGUMENT and arguments:
        return _first_argument(at, evaluator)
    if name in _GIVE_ITS_ENTRIES and arguments:
        return containers.joined(_first_argument(at, evaluator))
    if name == "next":
        return containers.items(_first_argument(at, evaluator), evaluator)
    if name in ("zip", "enumerate") and arguments:
        return _in_step(at, [at.node.func, arguments[0]] if name == "enumerate" else arguments)
    if name in ("dict", "plain.update"):
        entries = tuple((keyword.arg, at.of(keyword.value)) for keyword in at.node.keywords)
        return just(Container(entries + tuple((None, at.of(each)) for each in arguments), True, not arguments))
    if name.startswith("plain."):
        return _of_containers_method(name.removeprefix("plain."), at, evaluator)
    return PLAIN if name.partition(".")[0] in _GIVE_PLAIN_VALUES else _of_unknown(at, evaluator)


def _in_step(at: Expression, iterables: list[ast.expr]) -> Values:
    """As if it were written `[(a[-1], b[-1])]`, where -1 stands for any entry."""
    nexts = [ast.copy_location(ast.Subscript(each, ast.Constant(-1)), each) for each in iterables]
    return just(Container(((None, at.of(ast.Tuple(list(nexts)))),), False, False))


def _of_containers_method(name: str, at: Expression, evaluator: "Evaluator") -> Values:
    held = evaluator.receiver_of(at)
    if name in library_types.SAME_AGAIN:
        return held
    if name == "items" and isinstance(at.node.func, ast.Attribute):
        return _in_step(at, [at.node.func, at.node.func.value])
    lists = just(*(Container(each.entries, False, False) for each in held if isinstance(each, Container)))
    if name == "values":
        return containers.joined(lists) or UNKNOWN
    return containers.items(lists, evaluator) | UNKNOWN if name in ("get", "pop") else UNKNOWN


def _of_getattr(at: Expression, evaluator: "Evaluator") -> Values:
    owners, names = _first_argument(at, evaluator), evaluator.values(at.of(at.node.args[1]))
    found = evaluator.union(map(at.of, at.node.args[2:]))
    for name in names:
        text = name.value if isinstance(name, Literal) else None
        found |= (
            NOTHING.union(*(lookups.attribute(each, text, evaluator) for each in owners))
            if isinstance(text, str)
            else UNKNOWN
        )
    return found

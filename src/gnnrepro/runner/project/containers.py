"""Lists, dicts and what comes out of them, as in `for conv in self.convs`."""

import ast
from typing import TYPE_CHECKING, Any

from gnnrepro.runner.project import library_types
from gnnrepro.runner.project.scopes import Expression
from gnnrepro.runner.project.values import (
    NOTHING,
    PLAIN,
    SOMETHING,
    UNKNOWN,
    Container,
    Instance,
    Literal,
    Vague,
    Value,
    Values,
    just,
)

if TYPE_CHECKING:
    from gnnrepro.runner.project.evaluation import Evaluator

_MOST_ENTRIES = 200  # A longer one is data.


def written(at: Expression) -> Values:
    node = at.node
    if hasattr(node, "generators"):
        inside = at._replace(scope=at.scope.module.inner_scopes[node])
        is_dict = isinstance(node, ast.DictComp)
        return just(Container(((None, inside.of(node.value if is_dict else node.elt)),), is_dict, False))
    if isinstance(node, ast.Dict):
        keys = [key.value if isinstance(key, ast.Constant) else None for key in node.keys]
        return just(Container(tuple(zip(keys, map(at.of, node.values), strict=True)), True, all(node.keys)))
    if len(node.elts) > _MOST_ENTRIES:
        return SOMETHING
    is_whole = not any(isinstance(each, ast.Starred) for each in node.elts)
    entries = tuple((place if is_whole else None, at.of(each)) for place, each in enumerate(node.elts))
    return just(Container(entries, False, is_whole))


def joined(values: Values) -> Values:
    """The same entries, among others."""

    def loosened(each: Container) -> Container:
        entries = each.entries if each.is_dict else tuple((None, entry) for _, entry in each.entries)
        return Container(entries, each.is_dict, False)

    return just(*(loosened(each) if isinstance(each, Container) else Vague.SOMETHING for each in values))


def subscript(at: Expression, evaluator: "Evaluator") -> Values:
    held = evaluator.values(at.of(at.node.value))
    if isinstance(at.node.slice, ast.Slice):
        return evaluator.each(held, lambda each: joined(just(each)) if isinstance(each, Container) else _part(each))
    if not any(isinstance(each, (Container, Instance)) for each in held):
        return UNKNOWN
    keys = [each.value if isinstance(each, Literal) else None for each in evaluator.values(at.of(at.node.slice))]

    def picked(each: Value) -> Values:
        if isinstance(each, Container):
            return NOTHING.union(*(entries(each, key, evaluator) for key in keys))
        is_numbered = all(isinstance(key, int) for key in keys)
        return items(just(each), evaluator) if is_numbered else _part(each) & _A_TENSOR or UNKNOWN

    return evaluator.each(held, picked) or UNKNOWN


_A_TENSOR = just(Instance(library_types.TENSOR))


def _part(whole: Value) -> Values:
    return just(Instance(whole.kind)) if isinstance(whole, Instance) else SOMETHING


def entries(container: Container, key: Any, evaluator: "Evaluator") -> Values:
    is_any = key is None or (isinstance(key, int) and key < 0)
    return evaluator.union(entry for known, entry in container.entries if is_any or known in (None, key))


def items(held: Values, evaluator: "Evaluator", place: int | None = None) -> Values:
    """What a loop gets, or with `place` one name of several that are unpacked."""

    def of(each: Value) -> Values:
        if isinstance(each, Container):
            return PLAIN if each.is_dict else entries(each, place, evaluator)
        if isinstance(each, Instance) and isinstance(each.kind, str) and place is None:
            return _A_TENSOR if each.kind == library_types.TENSOR else library_types.item_of(each.kind)
        return NOTHING if each == Literal(type(None), None) else UNKNOWN

    return evaluator.each(held, of) or UNKNOWN

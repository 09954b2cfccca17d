"""Following names, attributes and calls through a project's source, to what each expression may stand for.

Nothing is run. Where the source does not show a value, the answer is one of `Vague`, and never a guess.
"""

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from gnnrepro.runner.project import containers, lookups, results
from gnnrepro.runner.project.arguments import default_of, passed
from gnnrepro.runner.project.bindings import reaching
from gnnrepro.runner.project.modules import Modules
from gnnrepro.runner.project.scopes import Binding, Expression, How, Scope
from gnnrepro.runner.project.values import (
    NOTHING,
    PLAIN,
    SOMETHING,
    UNKNOWN,
    Call,
    Container,
    Defined,
    Extras,
    Instance,
    Library,
    Literal,
    Vague,
    Value,
    Values,
    just,
    literal,
)

_DEEPEST = 40
_MOST_VALUES = 32
_MOST_CALLS_ENTERED = 200  # For one question, since each is evaluated anew.


@dataclass
class Callers:
    """The project's calls of its own functions. A closed function has no others."""

    of: dict[Scope, list[Call]] = field(default_factory=dict)
    closed: set[Scope] = field(default_factory=set)

    def choices(self, function: Scope) -> list[Call | None]:
        return [*self.of.get(function, ()), *([] if function in self.closed else [None])]


class NeedsCaller(Exception):
    def __init__(self, function: Scope) -> None:
        self.function = function


class Evaluator:
    """With `chosen`, each function has one caller, or None for one outside. Without, it has all of them at once."""

    def __init__(self, modules: Modules, callers: Callers, chosen: Mapping[Scope, Call | None] | None = None) -> None:
        self.modules, self.callers, self.chosen = modules, callers, chosen
        self._known: dict[Hashable, Values] = {}
        self.families: dict[Scope, list[Scope | Library | None]] = {}
        self._pending: set[Hashable] = set()
        self._entered = count()

    def values(self, at: Expression) -> Values:
        found = self._known.get(at.node)
        return self.once(at.node, lambda: self._evaluate(at)) if found is None else found

    def once(self, key: Hashable, evaluate: Callable[[], Values]) -> Values:
        if key in self._known:
            return self._known[key]
        if key in self._pending:  # As in `x = f(x)` in a loop, which adds nothing to what x began as.
            return NOTHING
        if len(self._pending) > _DEEPEST:
            return UNKNOWN
        self._pending.add(key)
        try:
            found = evaluate()
        finally:
            self._pending.remove(key)
        if len(found) > _MOST_VALUES:
            found = frozenset(each for each in found if isinstance(each, (Library, Instance))) | UNKNOWN
        if found or not self._pending:
            self._known[key] = found
        return found

    def union(self, expressions: Iterable[Expression]) -> Values:
        return NOTHING.union(*map(self.values, expressions))

    def each(self, values: Values, step: Callable[[Value], Values]) -> Values:
        return step(*values) if len(values) == 1 else NOTHING.union(*map(step, values))

    def receiver_of(self, call: Expression) -> Values:
        return self.values(call.of(call.node.func.value)) if isinstance(call.node.func, ast.Attribute) else SOMETHING

    def called_from(self, function: Scope, call: Call) -> "Evaluator":
        """For what happens inside one call of a function."""
        if self.chosen is None or self.chosen.get(function) == call:
            return self
        if next(self._entered) > _MOST_CALLS_ENTERED:
            return Evaluator(self.modules, Callers())
        inner = Evaluator(self.modules, self.callers, {**self.chosen, function: call})
        inner._pending, inner._entered = self._pending, self._entered
        return inner

    def _evaluate(self, at: Expression) -> Values:
        node = at.node
        match node:
            case ast.Name():
                bindings = reaching(node.id, at)
                return self.bound(bindings) if bindings else lookups.unbound(node.id, at, self)
            case ast.Attribute():
                return self.each(self.values(at.of(node.value)), lambda of: lookups.attribute(of, node.attr, self))
            case ast.Constant():
                return literal(node.value)
            case ast.Call():
                return self.each(self.values(at.of(node.func)), lambda callee: results.of_call(callee, at, self))
            case ast.Subscript():
                return containers.subscript(at, self)
            case (
                ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.ListComp() | ast.GeneratorExp() | ast.DictComp()
            ):
                return containers.written(at)
            case ast.Lambda():
                return just(Defined(at.scope.module.inner_scopes[node]))
            case ast.IfExp():
                return self._either(at)
            case ast.BoolOp():
                return self.union(map(at.of, node.values))
            case ast.NamedExpr():
                return self.values(at.of(node.value))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return literal(-number)
            case ast.BinOp(left=ast.List() | ast.ListComp()):
                lists = self.values(at.of(node.left)) | (
                    self.values(at.of(node.right)) if isinstance(node.op, ast.Add) else NOTHING
                )
                return containers.joined(lists)
            case ast.JoinedStr():
                return PLAIN
        return UNKNOWN if isinstance(node, (ast.Await, ast.Yield, ast.YieldFrom, ast.Starred)) else SOMETHING

    def _either(self, at: Expression) -> Values:
        tests = self.values(at.of(at.node.test)) if self.chosen is not None else UNKNOWN
        truths = {bool(each.value) if isinstance(each, Literal) else None for each in tests}
        ways = [way for way, truth in ((at.node.body, True), (at.node.orelse, False)) if truths & {truth, None}]
        return self.union(map(at.of, ways))

    def bound(self, bindings: Sequence[Binding]) -> Values:
        return self._given_by(*bindings) if len(bindings) == 1 else NOTHING.union(*map(self._given_by, bindings))

    def _given_by(self, binding: Binding) -> Values:
        source = binding.source
        match binding.how:
            case How.IS:
                return self.values(source)
            case How.DEFINITION:
                return just(Defined(binding.detail))
            case How.IMPORT:
                return self.once(source.node, lambda: lookups.imported(binding.detail, self))
            case How.PARAMETER:
                return self.once(source.node, lambda: self._parameter(source, binding.detail))
            case How.EACH:
                return containers.items(self.values(source), self)
            case How.PART:
                found = self.values(source)
                for step in binding.detail:
                    found = containers.items(found, self, step)
                return found
            case How.HOLDS:
                key = binding.detail.value if isinstance(binding.detail, ast.Constant) else None
                return just(Container(((key, source),), isinstance(key, str), False))
            case How.HOLDS_ALL:
                return containers.joined(self.values(source))
        return UNKNOWN

    def _parameter(self, at: Expression, function: Scope) -> Values:
        name, parameters = at.node.arg, function.node.args
        if name == function.own_name and function.outer:
            return just(Defined(function.outer) if "classmethod" in function.decorators else Instance(function.outer))
        if at.node in (parameters.vararg, parameters.kwarg):
            return just(Extras(function)) if at.node is parameters.kwarg else SOMETHING
        found, may_be_absent = self.from_callers(name, function)
        default = default_of(name, parameters)
        if default and may_be_absent:
            found |= self.values(at.of(default))
        declared = self._declared(at, at.node.annotation)
        return (found - frozenset(Vague)) | declared if declared and found & frozenset(Vague) else found or UNKNOWN

    def _declared(self, at: Expression, annotation: Any) -> Values:
        named = self.values(at.of(annotation)) if isinstance(annotation, (ast.Name, ast.Attribute)) else NOTHING
        classes = [each.name for each in named if isinstance(each, Library) and each.name.endswith(_DECLARABLE)]
        return just(*map(Instance, classes))

    def from_callers(self, name: str, function: Scope) -> tuple[Values, bool]:
        """What a function is given for a parameter or a further keyword, and whether that may be left out."""
        calls = self.callers.choices(function)
        if self.chosen is not None and function in self.chosen:
            calls = [self.chosen[function]]
        elif self.chosen is not None and len(calls) > 1:
            raise NeedsCaller(function)
        absent: list[bool] = []

        def gather() -> Values:
            given = [passed(name, call, function.node.args, self) if call else _FROM_OUTSIDE for call in calls]
            absent.extend(left_out for _, left_out in given)
            return NOTHING.union(*(values for values, _ in given))

        self._known.pop((function, name), None)
        return self.once((function, name), gather), any(absent)


_DECLARABLE = ("Data", "Batch", "Graph", "Tensor", "Transform")
_FROM_OUTSIDE = (just(Vague.FROM_OUTSIDE), True)

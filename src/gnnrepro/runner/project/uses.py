"""Every place at which a project touches torch, DGL or PyG."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from gnnrepro.model.packages import framework_of
from gnnrepro.runner.project import library_index, lookups
from gnnrepro.runner.project.evaluation import Evaluator
from gnnrepro.runner.project.scopes import Expression, Module, Scope, last_name
from gnnrepro.runner.project.values import (
    NONE,
    Call,
    Defined,
    Foreign,
    Instance,
    Library,
    Member,
    Vague,
    Value,
    Values,
)

_TELL_NOTHING = NONE | {Vague.FROM_OUTSIDE}
_MAY_BE_ANYTHING = {Vague.UNKNOWN, Vague.FROM_OUTSIDE, Vague.SOMETHING}


class Kind(Enum):
    IMPORT = auto()
    READ = auto()
    CALL = auto()
    SUBCLASS = auto()


@dataclass(frozen=True, eq=False)
class Use:
    """`is_sure` is false where the expression may stand for something else."""

    kind: Kind
    at: Expression
    thing: Library | Member
    is_sure: bool = True
    skipped: int = 0  # The parameters that come before the call's first argument.
    makes: Expression | Scope | None = None  # The call or the subclass whose instances are of this class.

    @property
    def path(self) -> str:
        return self.thing.name if isinstance(self.thing, Library) else f"{self.thing.owner}.{self.thing.name}"

    @property
    def is_guessed(self) -> bool:
        return isinstance(self.thing, Member) and not self.is_sure

    @property
    def names(self) -> tuple[str, ...]:
        """All that a trigger may call it."""
        owner, _, last = self.path.rpartition(".")
        is_member = library_index.is_class(owner)
        return library_index.member_names(owner, last) if is_member else library_index.lineage(self.path)


@dataclass
class Unresolved:
    """An attribute of something whose type the source does not show."""

    calls: list[Expression] = field(default_factory=list)
    reads: list[Expression] = field(default_factory=list)


class Uses:
    def __init__(self, modules: Sequence[Module], evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.all: list[Use] = []
        self.unresolved: dict[str, Unresolved] = {}
        self.foreign: dict[str, Expression] = {}  # Other packages, each with one of its imports.
        self.frameworks: dict[Module, set[str]] = {}
        self._later_calls: dict[ast.AST | Scope, list[tuple[Call, bool]]] = {}
        for module in modules:
            first = len(self.all)
            self._note_imports(module)
            for kind in module.classes:
                self._note_subclass(kind)
            for at in module.calls:
                self._note_call(at)
            for at in module.reads:
                self._note_read(at)
            self.frameworks[module] = {
                framework_of(path) for path in {use.path.partition(".")[0] for use in self.all[first:]}
            }
        self.imports = [use for use in self.all if use.kind is Kind.IMPORT]
        self._by_name: dict[str, list[Use]] = {}
        for use in self.all:
            for name in set(use.names):
                self._by_name.setdefault(name, []).append(use)

    def of(self, api: str) -> list[Use]:
        return [*self._by_name.get(library_index.canonical(api), ()), *self.guessed(api)]

    def guessed(self, api: str) -> list[Use]:
        """A method or attribute matches by its name on an unknown object, in a file that uses its framework."""
        owner, _, last = api.rpartition(".")
        if last not in self.unresolved or not library_index.is_class(owner):
            return []
        thing, found, framework = Member(owner, last, Instance(owner)), self.unresolved[last], framework_of(api)
        uses = [Use(Kind.CALL, at, thing, False, 1) for at in found.calls]
        uses += [Use(Kind.READ, at, thing, False) for at in found.reads]
        return [use for use in uses if framework in self.frameworks[use.at.scope.module]]

    def later_calls(self, use: Use) -> list[tuple[Call, bool]]:
        """The calls of the layer or transform that a use makes, and whether each is surely that one's."""
        return (
            self._later_calls.get(use.makes.node if isinstance(use.makes, Expression) else use.makes, [])
            if use.makes
            else []
        )

    def _note_imports(self, module: Module) -> None:
        for statement in module.imports:
            meant = self._evaluator.modules.meant_by(statement)
            if isinstance(meant, Foreign):
                self.foreign.setdefault(meant.name.partition(".")[0], statement.at)
            for thing in lookups.imported(statement, self._evaluator) if isinstance(meant, Library) else ():
                assert isinstance(thing, Library)
                self.all.append(Use(Kind.IMPORT, statement.at, thing))

    def _note_subclass(self, kind: Scope) -> None:
        for base in lookups.family(kind, self._evaluator):
            if isinstance(base, Library):
                self.all.append(Use(Kind.SUBCLASS, kind.bases[0].of(kind.node), base, makes=kind))

    def _note_read(self, at: Expression) -> None:
        values = self._evaluator.values(at)
        is_attribute = isinstance(at.node, ast.Attribute)
        for thing in values:
            if isinstance(thing, Library) or (
                is_attribute and isinstance(thing, Member) and thing.name == at.node.attr
            ):
                self.all.append(Use(Kind.READ, at, thing, _is_sure(thing, values)))
        if is_attribute and self._is_of_unknown(at, values):
            self.unresolved.setdefault(at.node.attr, Unresolved()).reads.append(at)

    def _is_of_unknown(self, attribute: Expression, values: Values) -> bool:
        if any(isinstance(each, (Library, Member)) for each in values):
            return False
        owners = self._evaluator.values(attribute.of(attribute.node.value))
        return not owners or any(each in _MAY_BE_ANYTHING or isinstance(each, Member) for each in owners)

    def _note_call(self, at: Expression) -> None:
        callee = at.of(at.node.func)
        values = self._evaluator.values(callee)
        for value in values:
            self.all += self._calls_of(value, at, _is_sure(value, values))
        if values == {Foreign("getattr")}:
            self._note_read(at)
        elif values == {Foreign("functools.partial")} and at.node.args:
            self._note_partial(at)
        elif isinstance(callee.node, ast.Attribute) and self._is_of_unknown(callee, values):
            self.unresolved.setdefault(last_name(callee.node), Unresolved()).calls.append(at)

    def _note_partial(self, at: Expression) -> None:
        """As a call that has these arguments, and others that are not in sight."""
        first, *given = at.node.args
        rest = ast.copy_location(ast.Yield(), at.node)
        call = ast.Call(first, [*given, ast.Starred(rest)], [*at.node.keywords, ast.keyword(None, rest)])
        self._note_call(at.of(ast.copy_location(call, at.node)))

    def _calls_of(self, callee: Value, at: Expression, is_sure: bool) -> Iterator[Use]:
        match callee:
            case Library() if callee.name.endswith(".__init__"):
                made = Library(callee.name.removesuffix(".__init__"), callee.module, callee.imported_at)
                yield Use(Kind.CALL, at, made, is_sure, 0, next((s for s in at.scope.and_outer() if s.is_class), None))
            case Library():
                takes = library_index.signatures(callee.name)
                is_bound = any(each.arg == "cls" for signature in takes for each in signature.parameters.args[:1])
                yield Use(Kind.CALL, at, callee, is_sure, int(library_index.is_class(callee.name) or is_bound), at)
            case Member(name="__init__", of=Instance(kind=Scope() as kind)):
                yield Use(Kind.CALL, at, Library(callee.owner, ""), is_sure, 1, kind)
            case Member():
                if callee.name in ("forward", "__call__"):
                    self._note_later_call(callee.of, at, is_sure)
                yield Use(Kind.CALL, at, callee, is_sure, 1)
            case Instance(kind=str() as owner):
                self._note_later_call(callee, at, is_sure)
                yield Use(Kind.CALL, at, Member(owner, "__call__", callee), is_sure, 1)
            case Instance() if not self._has_own_call(callee):
                for method in lookups.attribute(callee, "forward", self._evaluator):
                    if isinstance(method, Member) and not method.owner.startswith("torch."):
                        yield from self._calls_of(method, at, is_sure)
            case Defined() if callee.scope.is_class:
                for method in lookups.attribute(Instance(callee.scope), "__init__", self._evaluator):
                    if isinstance(method, Member):
                        yield Use(Kind.CALL, at, Library(method.owner, ""), is_sure, 1, at)

    def _has_own_call(self, instance: Instance) -> bool:
        """Then calling it need not reach the library's code."""
        return any(isinstance(each, Defined) for each in lookups.attribute(instance, "__call__", self._evaluator))

    def _note_later_call(self, instance: Instance, at: Expression, is_sure: bool) -> None:
        kinds = lookups.family(instance.kind, self._evaluator) if isinstance(instance.kind, Scope) else []
        for key in (
            *([instance.made.node] if instance.made else []),
            *(each for each in kinds if isinstance(each, Scope)),
        ):
            self._later_calls.setdefault(key, []).append((Call(at, 1), is_sure))


def _is_sure(thing: Value, values: Values) -> bool:
    return all(_meaning(other) == _meaning(thing) for other in values - _TELL_NOTHING) if len(values) > 1 else True


def _meaning(value: Value) -> object:
    match value:
        case Library():
            return library_index.canonical(value.name)
        case Member():
            return library_index.member_names(value.owner, value.name)[-1]
        case Instance():
            return value.kind
    return value

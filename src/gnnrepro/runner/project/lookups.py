"""What an import, or an attribute of a module, class or instance, stands for."""

import builtins
from typing import TYPE_CHECKING

from gnnrepro.runner.project import library_index
from gnnrepro.runner.project.scopes import Expression, How, Import, Module, Scope
from gnnrepro.runner.project.values import (
    NOTHING,
    PLAIN,
    UNKNOWN,
    Call,
    Container,
    Defined,
    Extras,
    Foreign,
    Instance,
    Library,
    Literal,
    Member,
    Own,
    Parent,
    Vague,
    Value,
    Values,
    just,
)

if TYPE_CHECKING:
    from gnnrepro.runner.project.evaluation import Evaluator


def imported(statement: Import, evaluator: "Evaluator") -> Values:
    module = evaluator.modules.meant_by(statement)
    return attribute(module, statement.member, evaluator) if statement.member not in ("", "*") else just(module)


def unbound(name: str, at: Expression, evaluator: "Evaluator") -> Values:
    if hasattr(builtins, name):
        return just(Foreign(name))
    return _from_stars(name, at.scope.module, evaluator) or UNKNOWN


def _from_stars(name: str, module: Module, evaluator: "Evaluator") -> Values:
    """A library's module may have the name on a release that the index lacks."""
    sources = evaluator.bound(module.top.bindings.get("*", ()))
    own = evaluator.each(sources, lambda each: _in_module(each, name, evaluator) if isinstance(each, Own) else NOTHING)
    libraries = [
        Library(f"{each.name}.{name}", each.module, each.imported_at) for each in sources if isinstance(each, Library)
    ]
    return own or just(*([each for each in libraries if library_index.is_indexed(each.name)] or libraries))


def _in_module(own: Own, name: str, evaluator: "Evaluator") -> Values:
    def find() -> Values:
        source, submodule = evaluator.modules.source_of(own), evaluator.modules.submodule(own, name)
        found = evaluator.bound(source.top.bindings.get(name, ())) if source else NOTHING
        return found or (just(submodule) if submodule else _from_stars(name, source, evaluator) if source else NOTHING)

    return evaluator.once((own, name), find)


def attribute(of: Value, name: str, evaluator: "Evaluator") -> Values:
    match of:
        case Vague():
            return PLAIN if of is Vague.PLAIN else UNKNOWN
        case Library():
            return just(Library(f"{of.name}.{name}", of.module, of.imported_at))
        case Foreign():
            return just(Foreign(f"{of.name}.{name}"))
        case Own():
            submodule = evaluator.modules.submodule(of, name)
            return _in_module(of, name, evaluator) or (just(submodule) if submodule else UNKNOWN)
        case Instance(kind=str() as owner):
            return just(Member(owner, name, of))
        case Instance(kind=Scope() as kind):
            return _of_instance(of, family(kind, evaluator), name, evaluator)
        case Parent():
            return _of_instance(Instance(of.of), family(of.of, evaluator)[1:], name, evaluator, methods_only=True)
        case Defined() if of.scope.is_class:
            return _of_class(family(of.scope, evaluator), name, evaluator)
        case Literal(value=None):
            return NOTHING
        case Container() | Extras() | Literal():
            return just(Foreign(f"plain.{name}"))
    return UNKNOWN


def family(kind: Scope, evaluator: "Evaluator") -> list[Scope | Library | None]:
    """A class and its bases, in order. None stands for a base that is neither the project's nor a library's."""
    if kind in evaluator.families:
        return evaluator.families[kind]
    found: list[Scope | Library | None] = [kind]
    for each in found:
        for base in each.bases if isinstance(each, Scope) else ():
            for value in sorted(evaluator.values(base), key=lambda value: getattr(value, "name", "")):
                known = value.scope if isinstance(value, Defined) else value if isinstance(value, Library) else None
                if known not in found and value not in (Foreign("object"), Foreign("abc.ABC")):
                    found.append(known)
    return evaluator.families.setdefault(kind, sorted(found, key=lambda each: not isinstance(each, Scope)))


def _of_instance(
    instance: Instance,
    classes: list[Scope | Library | None],
    name: str,
    evaluator: "Evaluator",
    methods_only: bool = False,
) -> Values:
    own = [each for each in classes if isinstance(each, Scope)]
    bindings = [binding for each in own for binding in each.attributes.get(name, ()) if not methods_only]
    starts = next((each.bindings["__init__"][-1] for each in own if "__init__" in each.bindings), None)
    if bindings:
        if instance.made and starts and starts.how is How.DEFINITION and evaluator.chosen is not None:
            return evaluator.called_from(starts.detail, Call(instance.made, 1)).bound(bindings)
        return evaluator.once((own[0], name, "attribute"), lambda: evaluator.bound(bindings))
    if defined := next((each.bindings[name] for each in own if name in each.bindings), None):
        return evaluator.each(evaluator.bound(defined), lambda value: _as_method(value, evaluator))
    bases = [each.name for each in classes if isinstance(each, Library)]
    bases = [base for base in bases if not base.startswith("torch.")] or bases
    return just(*(Member(base, name, instance) for base in bases)) or UNKNOWN


def _as_method(value: Value, evaluator: "Evaluator") -> Values:
    if not isinstance(value, Defined) or value.scope.is_class:
        return just(value)
    if {"property", "cached_property", "setter"} & set(value.scope.decorators):
        return evaluator.union(value.scope.returns)
    return just(Defined(value.scope, bool(value.scope.own_name)))


def _of_class(classes: list[Scope | Library | None], name: str, evaluator: "Evaluator") -> Values:
    for each in classes:
        if isinstance(each, Library):
            return attribute(each, name, evaluator)
        if each and name in each.bindings:
            found = evaluator.bound(each.bindings[name])
            bound = {value for value in found if isinstance(value, Defined) and "classmethod" in value.scope.decorators}
            return found - bound | {Defined(value.scope, True) for value in bound}
    return UNKNOWN

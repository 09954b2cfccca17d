"""A project's library names and calls, looked up on two stacks: what worked on the first, and is gone on the second."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gnnrepro.model.packages import framework_of
from gnnrepro.runner.project.bindings import reaching
from gnnrepro.runner.project.files import Place
from gnnrepro.runner.project.guards import is_guarded
from gnnrepro.runner.project.library_types import DATA, DGL_GRAPH
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.scopes import How, last_name
from gnnrepro.runner.project.uses import Kind, Use
from gnnrepro.runner.project.values import Library, Member

Found = Mapping[str, Any]  # What `project_names.py` says of one reference.
_GRAPH_CLASSES = (DGL_GRAPH, DATA)


class Reference(NamedTuple):
    path: str
    module: str
    is_method: bool
    is_call: bool
    positional: int | None  # None where `*` or `**` hides some arguments.
    keywords: tuple[str, ...]


@dataclass
class Break:
    """`subject` is what is gone, such as `dgl.function.copy_src` or `dgl.nn.SAGEConv(bias=)`."""

    subject: str
    message: str
    places: list[Place] = field(default_factory=list)


@dataclass
class Breaks:
    blocking: dict[str, Break] = field(default_factory=dict)
    doubtful: dict[str, Break] = field(default_factory=dict)
    undecided: dict[str, Place] = field(default_factory=dict)  # Keywords of which neither stack tells.


def references_in(reading: Reading) -> dict[Reference, list[Use]]:
    uses = reading.uses
    guessed = [use for name in uses.unresolved for owner in _GRAPH_CLASSES for use in uses.guessed(f"{owner}.{name}")]
    found: dict[Reference, list[Use]] = {}
    for use in (*uses.all, *guessed):
        found.setdefault(_reference(use, reading), []).append(use)
    return found


def _reference(use: Use, reading: Reading) -> Reference:
    module = use.thing.module if isinstance(use.thing, Library) else ""
    is_method = isinstance(use.thing, Member)
    if use.kind is not Kind.CALL or use.is_guessed:
        return Reference(use.path, module, is_method, False, None, ())
    node = use.at.node
    keywords = [each.arg for each in node.keywords if each.arg]
    spreads = [each.value for each in node.keywords if not each.arg]
    dicts = [each for spread in spreads for each in reading.evaluator.values(use.at.of(spread))]
    keywords += [key for each in dicts for key, _ in getattr(each, "entries", ()) if isinstance(key, str)]
    is_hidden = spreads or any(isinstance(each, ast.Starred) for each in node.args)
    passes_self = isinstance(use.thing, Library) and getattr(node.func, "attr", "") == "__init__" and not use.skipped
    positional = None if is_hidden else len(node.args) - passes_self
    return Reference(use.path, module, is_method, True, positional, tuple(dict.fromkeys(keywords)))


def breaks_between(
    references: Mapping[Reference, Sequence[Use]], before: Sequence[Found], after: Sequence[Found]
) -> Breaks:
    breaks = Breaks()
    for (reference, uses), old, new in zip(references.items(), before, after, strict=True):
        for subject, message, is_sure in () if "gone" in old else _differences(reference, old, new):
            for use in (use for use in uses if "gone" not in new or _spells(use, subject)):
                doubt = _doubt_about(use, subject)
                listed = breaks.blocking if is_sure and not doubt else breaks.doubtful
                listed.setdefault(subject, Break(subject, message + doubt)).places.append(use.at.place)
        for keyword, fate in new.get("keywords", {}).items() if new.get("is_python") else ():
            if fate == old.get("keywords", {}).get(keyword) == "undecided" and not _takes_any_keyword(reference):
                breaks.undecided.setdefault(f"{_shown(reference)}({keyword}=)", uses[0].at.place)
    for each in (*breaks.blocking.values(), *breaks.doubtful.values()):
        each.places = sorted(set(each.places))
    return breaks


def _shown(reference: Reference) -> str:
    return reference.path.replace(".__call__", ".forward")


def _takes_any_keyword(reference: Reference) -> bool:
    """These take the project's own names."""
    last = reference.path.rpartition(".")[2]
    return last.endswith(("Data", "Batch")) or last in ("propagate", "edge_updater")


def _differences(reference: Reference, old: Found, new: Found) -> Iterator[tuple[str, str, bool]]:
    name = _shown(reference)
    if "gone" in new:
        is_broken_import = new["why"] and "." not in new["gone"] and framework_of(new["gone"])
        if not is_broken_import:  # The suite's own import test says that, once.
            yield new["gone"], f"{new['gone']} is gone" + f" ({new['why']})" * bool(new["why"]), True
        return
    for keyword, fate in new.get("keywords", {}).items():
        was, subject = old.get("keywords", {}).get(keyword, "undecided"), f"{name}({keyword}=)"
        if fate == "refused" and was in ("named", "ignored"):
            yield subject, f"{name} no longer takes `{keyword}`", True
        elif fate != was and was != "refused" and fate != "named":
            how = {"refused": "refuses", "ignored": "now ignores"}.get(fate, "may no longer take")
            yield subject, f"{name} {how} `{keyword}`", False
    if new.get("misfit") and old.get("misfit") == "":
        yield f"{name}()", f"{name} no longer takes these arguments ({new['misfit']})", True


def _spells(use: Use, name: str) -> bool:
    """A variable that holds a thing does not: the line that put it there fails first, unless that is guarded."""
    node = getattr(use.at.node, "func", use.at.node)
    parts: list[str] = []
    if use.kind in (Kind.IMPORT, Kind.SUBCLASS) or last_name(use.at.node) == "getattr":
        return use.kind is not Kind.SUBCLASS
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    is_imported = isinstance(node, ast.Name) and all(
        each.how is How.IMPORT for each in reaching(node.id, use.at.of(node))
    )
    return name.rpartition(".")[2] in parts or (is_imported and use.is_sure)


def _doubt_about(use: Use, subject: str) -> str:
    thing, node = use.thing, use.at.node
    is_optional = last_name(node) == "getattr" and len(getattr(node, "args", ())) > 2
    if isinstance(thing, Library) and thing.imported_at and is_guarded(thing.imported_at):
        is_optional |= subject in _prefixes(f"{thing.module}.{thing.imported_at.node.name}")
    if is_optional or is_guarded(use.at):
        return ", behind a guard"
    is_about_arguments = subject.endswith(")")
    return ", if that is what it is" if use.is_guessed or (is_about_arguments and not use.is_sure) else ""


def _prefixes(path: str) -> list[str]:
    parts = path.split(".")
    return [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]

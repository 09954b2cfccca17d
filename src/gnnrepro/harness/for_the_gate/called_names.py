"""A script for `gate --only`: prints, for each dotted name given, the names that its Python code can reach.

It follows names in bytecode, so it errs towards too many, which makes the gate stricter and never laxer.
"""

from __future__ import annotations

import importlib
import inspect
import json
import sys
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, Iterator

_FOLLOWED = ("dgl", "torch_geometric", "torch_sparse", "torch_scatter")
# PyG finds these by a string, such as aggr="max".
_BY_STRING = {"aggregation_resolver": "torch_geometric.nn.aggr.basic"}


def _find(dotted: str) -> Any:
    found, parts = None, dotted.split(".")
    for depth, part in enumerate(parts, 1):
        try:
            found = getattr(found, part) if hasattr(found, part) else importlib.import_module(".".join(parts[:depth]))
        except BaseException:  # Absent or broken; the run itself reports a broken import.
            return None
    return found


def is_followed(thing: Any) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(module).split(".")[0] in _FOLLOWED


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _members(thing: Any) -> list[Any]:
    return list(vars(thing).values()) if isinstance(thing, ModuleType) else []


def _is_class_of_torch(thing: Any) -> bool:
    return inspect.isclass(thing) and thing.__module__.startswith("torch.nn.")


def _from_class(kind: type, is_start: bool) -> tuple[set[str], list[Any]]:
    members = [getattr(item, "fget", getattr(item, "__func__", item)) for item in vars(kind).values()]
    # A layer only checks for a graph class: of that, it runs just the methods that it names.
    is_container = kind.__name__.endswith(("Graph", "Block", "Data", "Tensor", "Index"))
    return {kind.__name__}, [*kind.__bases__, *([] if is_container and not is_start else members)]


@lru_cache(maxsize=None)
def _from_function(thing: Any) -> tuple[set[str], list[Any]]:
    function = inspect.unwrap(thing)
    used = set(_names_in(function.__code__)) if inspect.isfunction(function) else set()
    known = [thing.__globals__.get(name, getattr(function, "__globals__", {}).get(name)) for name in used]
    owners = [item for item in known if isinstance(item, ModuleType) and is_followed(item)]
    # What a function imports for itself is among its names, and not among its globals.
    owners += [_find(name) for name in used if name.partition(".")[0] in _FOLLOWED]
    owners += [_find("dgl.DGLGraph")] if thing.__module__.startswith("dgl") else []
    known += [item for name in {thing.__name__} & set(_BY_STRING) for item in _members(_find(_BY_STRING[name]))]
    known += [vars(owner).get(name) for owner in owners if owner for name in used]
    # torch's `Sequential` or `Linear` is not the framework's own, so it keeps its package.
    of_torch = {name for name in used if _is_class_of_torch(thing.__globals__.get(name))}
    if {"torch", "nn"} <= used and not any(name.startswith(_FOLLOWED) for name in used):  # As in `torch.nn.Linear`.
        layers = vars(sys.modules["torch.nn"])
        of_torch |= {name for name in used - set(thing.__globals__) if _is_class_of_torch(layers.get(name))}
    used = (used - of_torch) | {f"torch.{name}" for name in of_torch}
    return used, [item for item in known if item is not None]


def _reachable(starts: list[Any]) -> set[str]:
    names: set[str] = set()
    seen, pending = {}, list(starts)
    while pending:
        thing = pending.pop()
        is_class, is_function = inspect.isclass(thing), inspect.isfunction(thing)
        if id(thing) in seen or not (is_class or is_function) or not is_followed(thing):
            continue
        seen[id(thing)] = thing
        used, reached = _from_class(thing, any(thing is each for each in starts)) if is_class else _from_function(thing)
        names |= used
        pending += reached
    return names


def reach_of(api: str) -> list[str] | None:
    start = _find(api)
    return None if start is None else sorted(_reachable([start, *_members(start)]) | {api.rpartition(".")[2]})


def main(apis: list[str]) -> None:
    reached = {api: names for api, names in zip(apis, map(reach_of, apis)) if names is not None}
    print()
    print(json.dumps(reached))


if __name__ == "__main__":
    del sys.path[0]  # This folder, whose modules must not stand in for others.
    main(sys.argv[1:])

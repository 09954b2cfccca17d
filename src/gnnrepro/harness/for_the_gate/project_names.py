"""A script for `gate --project`: looks a project's library names up in this stack, and says what each can call."""

from __future__ import annotations

import ast
import importlib
import inspect
import json
import re
import sys
import textwrap
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator

import called_names  # type: ignore[import-not-found]

_ABSENT = object()
# What becomes of a keyword.
NAMED, IGNORED, REFUSED, UNDECIDED = "named", "ignored", "refused", "undecided"


class Gone(Exception):
    def __init__(self, name: str, why: str = "") -> None:
        self.name, self.why = name, why


def _imported(module: str) -> Any:
    found = None
    for depth in range(1, module.count(".") + 2):
        name = ".".join(module.split(".")[:depth])
        try:
            found = importlib.import_module(name)
        except BaseException as error:
            is_absent = isinstance(error, ImportError) and error.name == name
            raise Gone(name, "" if is_absent else f"{type(error).__name__}: {error}".partition("\n")[0]) from None
    return found


def _find(path: str, module: str) -> Any:
    name = module or path.partition(".")[0]
    found = _imported(name)
    for part in path[len(name) :].split(".")[1:]:
        name, owner = f"{name}.{part}", found
        if not (inspect.ismodule(owner) or inspect.isclass(owner)):
            return _ABSENT  # Of an object, such as a registry, which the project may have added to.
        found = getattr(owner, part, _ABSENT)
        if found is _ABSENT and not inspect.ismodule(owner):
            raise Gone(name)
        found = _imported(f"{owner.__name__}.{part}") if found is _ABSENT else found
    return found


def _member(owner: Any, path: str) -> Any:
    name = path.rpartition(".")[2]
    if name == "__call__" and hasattr(owner, "forward") and hasattr(owner, "state_dict"):
        return owner.forward
    if hasattr(owner, name) or not inspect.isclass(owner):
        return getattr(owner, name, _ABSENT)
    sets_it = re.compile(rf"self\.{name}\b[^=\n]*=[^=]|[\"']{name}[\"']")
    if any(sets_it.search(_source(base)) for base in owner.__mro__ if called_names.is_followed(base)):
        return _ABSENT
    try:
        if hasattr(owner, "__getattr__") and hasattr(owner(), name):
            return _ABSENT
    except Exception:
        pass
    raise Gone(path)


@lru_cache(maxsize=None)
def _source(thing: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(thing))
    except (OSError, TypeError):
        return ""


def _body(function: Any) -> list[ast.stmt]:
    try:
        tree: Any = ast.parse(_source(function)).body[0]
    except (SyntaxError, IndexError):
        return []
    return list(getattr(tree, "body", []))[bool(inspect.getdoc(function) and function.__doc__) :]


def _signature(function: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _receivers(thing: Any) -> list[Any]:
    """The functions that a call's keywords may pass through."""
    if not inspect.isclass(thing):
        return [thing]
    is_plain = type(thing).__call__ is type.__call__ or called_names.is_followed(thing)
    starts = [vars(base)["__init__"] for base in thing.__mro__[:-1] if "__init__" in vars(base)]
    return starts if is_plain and starts else [None]


def _fate_of(keyword: str, receivers: list[Any]) -> str:
    for function in receivers:
        signature = _signature(function)
        if not signature:
            return NAMED if re.search(rf"\b{keyword}\b", inspect.getdoc(function) or "") else UNDECIDED
        rest = [each.name for each in signature.parameters.values() if each.kind == each.VAR_KEYWORD]
        if keyword in signature.parameters and keyword not in rest:
            return NAMED
        if not rest:
            return REFUSED
        if function.__qualname__ == "Module.__init__":  # torch's takes keywords only to refuse them.
            return REFUSED
        fate = _fate_within(keyword, rest[0], _body(function))
        if fate:
            return fate
    return UNDECIDED


def _fate_within(keyword: str, rest: str, body: list[ast.stmt]) -> str:
    """Nothing, if `**rest` only goes on to the base class."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    on_rest = [call for call in calls if getattr(getattr(call.func, "value", None), "id", "") == rest]
    if any(repr(keyword) in ast.dump(call.args[0]) for call in on_rest if call.args and call.func.attr != "setdefault"):  # type: ignore[attr-defined]
        return NAMED
    spread = [
        call for call in calls if any(getattr(each.value, "id", "") == rest and not each.arg for each in call.keywords)
    ]
    if any(getattr(call.func, "attr", "") != "__init__" for call in spread) or not body:
        return UNDECIDED
    mentioned = any(getattr(node, "id", "") == rest for node in nodes)
    return "" if spread else UNDECIDED if mentioned else IGNORED


def _misfit(thing: Any, call: dict[str, Any]) -> str:
    """Why the arguments do not fit, keywords that it refuses aside."""
    signature = _signature(_receivers(thing)[0])
    if not signature or call["positional"] is None:
        return ""
    takes_self = inspect.isclass(thing) or (call["is_method"] and next(iter(signature.parameters), "") in ("self", "g"))
    keywords = [keyword for keyword in call["keywords"] if keyword in signature.parameters]
    try:
        signature.bind(*range(call["positional"] + takes_self), **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    return ""


def look_up(reference: dict[str, Any]) -> dict[str, Any]:
    path = reference["path"]
    try:
        if reference["is_method"]:
            thing = _member(_find(path.rpartition(".")[0], ""), path)
        else:
            thing = _find(path, reference["module"])
        body = _body(thing) if inspect.isfunction(thing) and reference["is_call"] else []
        if len(body) == 1 and isinstance(body[0], ast.Raise) and "NotImplemented" not in ast.dump(body[0]):
            raise Gone(path, "all that is left of it raises an error")
    except Gone as gone:
        return {"gone": gone.name, "why": gone.why}
    except Exception as error:  # As from a module's own __getattr__.
        return {"gone": path, "why": f"{type(error).__name__}: {error}".partition("\n")[0]}
    if thing is _ABSENT or not reference["is_call"] or not callable(thing):
        return {"is_module": inspect.ismodule(thing)}
    keywords = {keyword: _fate_of(keyword, _receivers(thing)) for keyword in reference["keywords"]}
    return {
        "keywords": keywords,
        "misfit": _misfit(thing, reference),
        "is_python": bool(_signature(_receivers(thing)[0])),
    }


def _reaches(names: list[str]) -> Iterator[tuple[str, list[str]]]:
    for name in names:
        reached = called_names.reach_of(name)
        if reached is not None:
            yield name, reached


def main(question: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    answer = {"found": list(map(look_up, question["references"])), "reaches": dict(_reaches(question["starts"]))}
    print()
    print(json.dumps(answer))


if __name__ == "__main__":
    del sys.path[0]  # This folder, whose modules must not stand in for others.
    main(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))

"""Which function each of a case's options is meant for, and whether this release has it."""

from __future__ import annotations

import inspect
import re
from functools import lru_cache
from typing import Any, Callable, Mapping

from gnnrepro.harness import probes
from gnnrepro.model.ranges import is_within
from gnnrepro.model.reasons import Reason


@lru_cache(maxsize=None)
def keywords_of(function: Callable[..., Any] | None) -> frozenset[str]:
    """The parameters that have defaults, and `**` if it takes any other."""
    parameters = inspect.signature(function).parameters.values() if function else ()
    names = (
        "**" if item.kind is item.VAR_KEYWORD else item.name
        for item in parameters
        if item.kind is item.VAR_KEYWORD or item.default is not item.empty
    )
    return frozenset(names)


def taken_by(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    keywords = keywords_of(function)
    return {name: value for name, value in options.items() if name in keywords or "**" in keywords}


@lru_cache(maxsize=None)
def has_parameter(api: str, name: str) -> bool:
    """A class may hand its keywords on to a base class."""
    found = probes.find_api(api)
    if not inspect.isclass(found):
        return probes.has_api(f"{api}({name})")
    functions = [vars(cls).get(method) for cls in found.__mro__ for method in ("__init__", "forward", "__call__")]
    return any(name in inspect.signature(function).parameters for function in functions if inspect.isfunction(function))


def why_absent(need: str) -> str:
    """`need` is a dotted name as for `@needs`, or a requirement such as `dgl>=1.0`."""
    package = re.split(r"[\s<>=!~]", need)[0]
    if package == need:
        return "" if probes.has_api(need) else Reason.ABSENT.about(need)
    return "" if is_within(probes.version(package), need[len(package) :]) else f"needs {need}"

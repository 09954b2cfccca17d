"""What can be worked out without a framework: plain data, graphs, and the functions that compute on them."""

import ast
import math
import runpy
from functools import cache
from typing import Any

from gnnrepro.model.suite import PACKAGE

# Calling these has no effect but their result.
PURE_MODULES = ("math", "statistics", "itertools", "operator")
PURE_BUILTINS = (
    *("abs", "all", "any", "bool", "dict", "divmod", "enumerate", "filter", "float", "int", "isinstance", "len"),
    *("list", "map", "max", "min", "next", "range", "reversed", "round", "set", "sorted", "str", "sum", "tuple", "zip"),
)
_LONGEST_REPETITION = 4


class NoShortScript(Exception):
    """The test does something that a flat script cannot."""


class Known(ast.expr):
    """In a syntax tree, a value that has been worked out."""

    _fields = ()

    def __init__(self, value: Any = None) -> None:
        super().__init__()
        self.value = value


@cache
def graph_classes() -> dict[str, type]:
    """The harness's own, so that the right values are the suite's. Their file imports nothing of ours."""
    defined = runpy.run_path(str(PACKAGE / "harness" / "graphs.py"))
    return {name: defined[name] for name in ("Graph", "HeteroGraph")}


def is_data(value: Any, *, graphs: bool = True) -> bool:
    if type(value) in (list, tuple, set, dict):
        return all(is_data(each, graphs=graphs) for each in (value.items() if type(value) is dict else value))
    is_graph = type(value) in graph_classes().values()
    return value is None or type(value) in (bool, int, float, str, range) or (graphs and is_graph)


def literal(value: Any) -> ast.expr:
    if not is_data(value, graphs=False):
        raise NoShortScript(f"a {type(value).__name__} is passed to code that only a stack can run")
    return ast.parse(_written(value), mode="eval").body


def _written(value: Any) -> str:
    match value:
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case range(start=0, step=1):
            return f"range({value.stop})"
        case list() if len(value) > _LONGEST_REPETITION and len(set(map(repr, value))) == 1:
            return f"[{_written(value[0])}] * {len(value)}"
        case list():
            return f"[{', '.join(map(_written, value))}]"
        case tuple():
            return f"({''.join(f'{_written(each)},' for each in value)})"
        case set() if value:
            return f"{{{', '.join(sorted(map(_written, value)))}}}"
        case dict():
            return f"{{{', '.join(f'{_written(key)}: {_written(each)}' for key, each in value.items())}}}"
    return repr(value)

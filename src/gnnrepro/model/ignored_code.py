"""What pytest would act on in a module, and this harness would pass over. It is refused, with its line."""

from __future__ import annotations

import ast
import re
from typing import Iterator

from gnnrepro.model.pytest_marks import MarkReader

_SET_UP = re.compile(r"(setup|teardown)_(module|function)|(setUp|tearDown)Module|pytest_generate_tests")
_CALLABLE = (ast.Name, ast.Lambda)


def refuse_ignored_code(tree: ast.Module, marks: MarkReader) -> None:
    for statement in tree.body:
        for node in _outside_functions(statement):
            cause = _why_ignored(node, marks, nested=node is not statement)
            if cause:
                raise ValueError(f"line {getattr(node, 'lineno', statement.lineno)}: {cause}")


def is_entry(node: ast.AST) -> bool:
    call = node.value if isinstance(node, ast.Assign) else None
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Entry"


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _why_ignored(node: ast.AST, marks: MarkReader, nested: bool) -> str:
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    name = getattr(node, "name", None) or getattr(targets[0], "id", "")
    if nested and (is_entry(node) or name.startswith("test_") or name in ("BUG", "pytestmark")):
        return f"{name} stands inside a block, and every stack must have the same tests. Use @needs or a skipif mark"
    if isinstance(node, ast.FunctionDef):
        if _SET_UP.fullmatch(name) or any(marks.dotted(each) == "pytest.fixture" for each in node.decorator_list):
            return f"{name} would never run: fixtures and hooks do not reach a test, which runs in a worker"
    elif _only_looks_like_a_test(node, name):
        return f"{name} would never run: a test is a plain `def test_...(cell)`"
    elif name == "pytestmark" and not isinstance(node, ast.Assign):
        return "write it as one `pytestmark = [...]`"
    return ""


def _only_looks_like_a_test(node: ast.AST, name: str) -> bool:
    if isinstance(node, (ast.ClassDef, ast.AsyncFunctionDef)):
        return name.lower().startswith("test")
    return name.startswith("test_") and not is_entry(node) and isinstance(getattr(node, "value", None), _CALLABLE)

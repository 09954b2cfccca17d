"""pytest's marks, read from a module's source. Their arguments are literals, so every stack has the same tests."""

from __future__ import annotations

import ast
from itertools import product
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from gnnrepro.model import literals


class Mark(NamedTuple):
    name: str
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = {}
    line: int = 0


class Variant(NamedTuple):
    """One test of those that `parametrize` makes of a function."""

    label: str = ""
    arguments: Mapping[str, Any] = {}
    marks: tuple[Mark, ...] = ()


class _Param(NamedTuple):
    values: Sequence[Any]
    label: str | None = None
    marks: tuple[Mark, ...] = ()


class MarkReader:
    """Follows the module's own names: `from pytest import mark`, `slow = pytest.mark.slow`, `SIZES = [1, 2]`."""

    def __init__(self, tree: ast.Module) -> None:
        self.imported: dict[str, str] = {}
        self.assigned: dict[str, ast.expr] = {}
        for node in tree.body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imported.update({alias.asname or alias.name: package + alias.name for alias in node.names})
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self.assigned[node.targets[0].id] = self._resolved(node.value)

    def dotted(self, node: ast.expr) -> str:
        """The full name of what a decorator calls."""
        node = self._resolved(node)
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return self.imported.get(node.id, node.id)
        return self.dotted(node.func) if isinstance(node, ast.Call) else ""

    def is_mark(self, node: ast.expr) -> bool:
        return self.dotted(node).rpartition(".")[0] == "pytest.mark"

    def marks_in(self, node: ast.expr | None) -> tuple[Mark, ...]:
        """Of one mark, or of a list of them."""
        return () if node is None else tuple(map(self._mark, self._items(node, alone=True)))

    def _mark(self, node: ast.expr) -> Mark:
        if not self.is_mark(node):
            raise ValueError(f"line {node.lineno}: is not written as `pytest.mark.NAME`")
        name, call = self.dotted(node).rpartition(".")[2], self._resolved(node)
        args, keywords = (call.args, call.keywords) if isinstance(call, ast.Call) else ([], [])
        given = {str(keyword.arg): keyword.value for keyword in keywords}
        if name == "usefixtures" or "indirect" in given:
            raise ValueError(f"line {node.lineno}: fixtures do not reach a test, which runs in a worker")
        if name == "xfail" and "raises" in given:
            raise ValueError(f"line {node.lineno}: to expect one exception, put `Raises` in BUG and use @BUG.xfail")
        if name == "parametrize":
            given = {**dict(zip(("argnames", "argvalues"), args)), **given}
            params = list(map(self._param, self._items(given.pop("argvalues", node))))
            return Mark(name, tuple(params), {key: self._literal(value) for key, value in given.items()}, node.lineno)
        try:
            kwargs = {key: self._literal(value) for key, value in given.items()}
            return Mark(name, tuple(map(self._literal, args)), kwargs, node.lineno)
        except ValueError:
            if name != "skipif":
                raise
        return Mark(name, (False,), {"reason": "Only the worker can tell, and it does."}, node.lineno)

    def _param(self, node: ast.expr) -> Any:
        if not isinstance(node, ast.Call) or self.dotted(node) != "pytest.param":
            return self._literal(node)
        given = {keyword.arg: keyword.value for keyword in node.keywords}
        label = self._literal(given["id"]) if "id" in given else None
        marks = self.marks_in(given.get("marks"))
        if any(mark.name == "skipif" and mark.args == (False,) for mark in marks):
            raise ValueError(f"line {node.lineno}: the marks of a `pytest.param` take only literals")
        return _Param(list(map(self._literal, node.args)), label, marks)

    def _items(self, node: ast.expr, alone: bool = False) -> list[ast.expr]:
        listed = self._resolved(node)
        if not isinstance(listed, (ast.List, ast.Tuple)) and not alone:
            raise ValueError(f"line {node.lineno}: `parametrize` takes a list of literals")
        return listed.elts if isinstance(listed, (ast.List, ast.Tuple)) else [node]

    def _literal(self, node: ast.expr) -> Any:
        return literals.evaluate(self._resolved(node), {})

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self.assigned.get(node.id, node) if isinstance(node, ast.Name) else node


def variants_of(marks: Sequence[Mark]) -> list[Variant]:
    """`marks` go from the function outwards, which is the order of the parts of pytest's own ids."""
    plain = tuple(mark for mark in marks if mark.name != "parametrize")
    return [
        Variant(
            "-".join(part.label for part in parts),
            {name: value for part in parts for name, value in part.arguments.items()},
            (*(mark for part in parts for mark in part.marks), *plain),
        )
        for parts in product(*(list(_variants(mark)) for mark in marks if mark.name == "parametrize"))
    ]


def _variants(mark: Mark) -> Iterable[Variant]:
    written = mark.kwargs.get("argnames", "")
    names = written.replace(",", " ").split() if isinstance(written, str) else list(written)
    labels = mark.kwargs.get("ids") or [None] * len(mark.args)
    if not mark.args or len(labels) != len(mark.args):
        raise ValueError(f"line {mark.line}: `parametrize` needs at least one value, and as many `ids` as values")
    for place, (given, label) in enumerate(zip(mark.args, labels)):
        is_bare = len(names) == 1 and isinstance(written, str)
        param = given if isinstance(given, _Param) else _Param([given] if is_bare else given)
        if not isinstance(param.values, (list, tuple)) or len(param.values) != len(names):
            raise ValueError(f"line {mark.line}: {given!r} is not one value for each of {', '.join(names)}")
        words = (
            str(value) if value is None or isinstance(value, (str, int, float)) else f"{name}{place}"
            for name, value in zip(names, param.values)
        )
        text = str(param.label or label or "-".join(words) or place)
        yield Variant(text.encode("unicode_escape").decode(), dict(zip(names, param.values)), param.marks)

"""Reading Python literals, and calls of known constructors, without running anything."""

from __future__ import annotations

import ast
from typing import Any, Callable, Mapping

Constructors = Mapping[str, Callable[..., Any]]


def evaluate(node: ast.AST, constructors: Constructors) -> Any:
    def value(child: ast.AST | None) -> Any:
        if isinstance(child, ast.Call) and isinstance(child.func, ast.Name) and child.func.id in constructors:
            keywords = {str(keyword.arg): value(keyword.value) for keyword in child.keywords}
            return constructors[child.func.id](*map(value, child.args), **keywords)
        if isinstance(child, ast.List):
            return list(map(value, child.elts))
        if isinstance(child, ast.Tuple):
            return tuple(map(value, child.elts))
        if isinstance(child, ast.Dict):
            return dict(zip(map(value, child.keys), map(value, child.values)))
        try:
            return ast.literal_eval(child)  # type: ignore[arg-type]
        except ValueError:
            raise ValueError(f"line {getattr(child, 'lineno', '?')} has something that is not a literal") from None

    return value(node)


def parse(text: str, constructors: Constructors) -> Any:
    try:
        return evaluate(ast.parse(text.strip(), mode="eval").body, constructors)
    except (SyntaxError, TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None

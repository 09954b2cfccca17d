"""Which of a module's names a piece of code uses and defines."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Use(NamedTuple):
    name: ast.Name
    attribute: ast.Attribute | None  # The `name.attribute` that it is the start of.
    shadowing: frozenset[str]  # The local names at that place.
    at_once: bool  # It is evaluated with the statement, and not inside a function later.


def global_uses(tree: ast.AST) -> list[Use]:
    attributes = {node.value: node for node in ast.walk(tree) if isinstance(node, ast.Attribute)}

    def visit(node: ast.AST, local: frozenset[str], inherited: frozenset[str], at_once: bool) -> Iterator[Use]:
        if isinstance(node, ast.Name) and node.id not in local:
            yield Use(node, attributes.get(node), local, at_once)
        outside, inside = _split(node)
        for child in outside:
            yield from visit(child, local, inherited, at_once)
        inner = inherited | bound_by(inside) | _parameters(node)
        # A class's own names are not seen from its methods.
        passed_down = inherited if isinstance(node, ast.ClassDef) else inner
        for child in inside:
            yield from visit(child, inner, passed_down, at_once and not isinstance(node, _FUNCTIONS))

    return list(visit(tree, frozenset(), frozenset(), True))


def bound_by(nodes: list[ast.AST]) -> set[str]:
    """The names that these nodes bind in their own scope."""
    bound: set[str] = set()
    declared_global: set[str] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(name_of_import(node))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            bound.add(node.name)
        elif isinstance(node, ast.Global):
            declared_global.update(node.names)
        pending += _split(node)[0]
    return bound - declared_global


def name_of_import(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _split(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """A node's children: those in the scope around it, and those in the scope that it opens."""
    inside: list[ast.AST] = []
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        inside = [*node.body] if isinstance(node.body, list) else [node.body]
    elif isinstance(node, _COMPREHENSIONS):
        first = node.generators[0]
        rest = [child for child in ast.iter_child_nodes(node) if child is not first]
        return [first.iter], [first.target, *first.ifs, *rest]
    return [child for child in ast.iter_child_nodes(node) if child not in inside], inside


def _parameters(node: ast.AST) -> set[str]:
    arguments = ast.iter_child_nodes(node.args) if isinstance(node, _FUNCTIONS) else ()
    return {argument.arg for argument in arguments if isinstance(argument, ast.arg)}

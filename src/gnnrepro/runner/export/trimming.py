"""Cutting a definition of the harness down to what one test, in one cell, can reach."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gnnrepro.runner.export.editing import blocks, last_line, replaced, with_lines, without
from gnnrepro.runner.export.scopes import name_of_import

GRAPH_KINDS = frozenset({"Graph", "HeteroGraph"})


class Facts(NamedTuple):
    """What holds in the whole script."""

    sampled: bool | None  # Of every cell, if that is certain.
    kinds: frozenset[str]  # The kinds of graph that are made.
    attributes: frozenset[str]  # All that are read, of any object.


def trimmed(text: str, facts: Facts) -> str:
    words = frozenset(re.findall(r"\w+", text))
    # Only the facts that bear on this text, so that other scripts find it in the cache.
    sampled = facts.sampled if "sampled" in words else None
    kinds = facts.kinds if words & GRAPH_KINDS else frozenset()
    return _trimmed(text, Facts(sampled, kinds, facts.attributes & words if "class" in words else frozenset()))


@cache
def _trimmed(text: str, facts: Facts) -> str:
    while (shorter := next(_cuts(text, ast.parse(text), facts), None)) is not None:
        text = shorter
    # Its comments, and its docstrings after their first line, speak to those who write tests.
    text = re.sub(r"^ *#.*\n", "", text, flags=re.MULTILINE)
    text = re.sub(r'(:\n +"""[^"\n]+)\n\n(?s:.*?)"""', r'\1"""', text)
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    return re.sub(r'^( *class .*:\n| *def .*:\n(?: *""".*"""\n)?)\n', r"\1", text, flags=re.MULTILINE)


def _cuts(text: str, tree: ast.Module, facts: Facts) -> Iterator[str]:
    """Each is the text after one cut. Only the first is used, since it moves the others."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and not node.bases and not node.decorator_list:
            yield from _unread_members(text, node, facts)
        elif isinstance(node, ast.IfExp) and (truth := _truth(node.test, facts)) is not None:
            chosen = ast.get_source_segment(text, node.body if truth else node.orelse) or ""
            yield replaced(text, [(node, f"({chosen})" if "\n" in chosen else chosen)])
    for block in blocks(tree):
        for place, statement in enumerate(block):
            if place and isinstance(block[place - 1], ast.Return | ast.Raise):
                yield with_lines(text, last_line(block[place - 1]) + 1, last_line(block[-1]))
            elif isinstance(statement, ast.If) and (truth := _truth(statement.test, facts)) is not None:
                yield _branch_taken(text, statement, block, truth)
            elif isinstance(statement, ast.AugAssign) and ast.unparse(statement.target) == "Comparisons.made":
                yield without(text, statement, block)
            elif isinstance(statement, ast.ImportFrom) and len(statement.names) > 1:
                yield from _unused_names(text, tree, statement)
    yield from _annotations(text, tree)


def _truth(test: ast.expr, facts: Facts) -> bool | None:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            truth = _truth(operand, facts)
            return None if truth is None else not truth
        case ast.Attribute(value=ast.Name(id="cell"), attr="sampled"):
            return facts.sampled
        case ast.Call(func=ast.Name(id="isinstance"), args=[subject, ast.Name(id=kind)]) if kind in GRAPH_KINDS:
            if kind not in facts.kinds:
                return False
            return True if facts.kinds == {kind} and ast.unparse(subject) == "graph" else None
    return None


def _branch_taken(text: str, node: ast.If, block: list[ast.stmt], truth: bool) -> str:
    lines = text.split("\n")
    body = lines[node.body[0].lineno - 1 : last_line(node.body[-1])]
    rest = lines[last_line(node.body[-1]) : last_line(node)]
    if lines[node.lineno - 1].lstrip().startswith("elif"):
        kept = [" " * node.col_offset + "else:", *body] if truth else rest
    elif truth:
        kept = [line[4:] for line in body]
    elif not node.orelse:
        return without(text, node, block)
    elif lines[node.orelse[0].lineno - 1].lstrip().startswith("elif"):
        first, *others = lines[node.orelse[0].lineno - 1 : last_line(node)]
        kept = [first.replace("elif", "if", 1), *others]
    else:
        kept = [line[4:] for line in lines[node.orelse[0].lineno - 1 : last_line(node)]]
    return with_lines(text, node.lineno, last_line(node), kept)


def _unused_names(text: str, tree: ast.Module, node: ast.ImportFrom) -> Iterator[str]:
    used = {name.id for name in ast.walk(tree) if isinstance(name, ast.Name)}
    kept = [alias for alias in node.names if name_of_import(alias) in used]
    if 0 < len(kept) < len(node.names):
        yield replaced(text, [(node, ast.unparse(ast.ImportFrom(node.module, kept, node.level)))])


def _unread_members(text: str, node: ast.ClassDef, facts: Facts) -> Iterator[str]:
    for method in (member for member in node.body if isinstance(member, ast.FunctionDef)):
        implicit = method.name.startswith("__") and method.name != "__repr__"
        if method.name not in facts.attributes and not implicit:
            yield without(text, method, node.body)
        for statement in method.body if method.name == "__init__" else ():
            match statement:
                case (
                    ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)])
                    | ast.AnnAssign(target=ast.Attribute(value=ast.Name(id="self"), attr=name))
                ) if name not in facts.attributes:
                    yield without(text, statement, method.body)
                case ast.If(body=[ast.Raise(exc=ast.Call(func=ast.Name(id="ValueError")))], orelse=[]):
                    yield without(text, statement, method.body)  # The arguments have passed this check in the suite.


def _annotations(text: str, tree: ast.Module) -> Iterator[str]:
    """They name types that the script would have to carry, in a syntax that Python 3.7 cannot evaluate."""
    fields = {member for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for member in node.body}
    for block in blocks(tree):
        for node in block:
            if isinstance(node, ast.FunctionDef):
                yield from _plain_signature(text, node)
            elif isinstance(node, ast.AnnAssign) and node in fields:  # A dataclass's field has to have one.
                if ast.unparse(node.annotation) != "object":
                    yield replaced(text, [(node.annotation, "object")])
            elif isinstance(node, ast.AnnAssign) and node.value:
                assigned = (ast.get_source_segment(text, node) or "").partition(" = ")[2]
                yield replaced(text, [(node, f"{ast.unparse(node.target)} = {assigned}")])
            elif isinstance(node, ast.AnnAssign):
                yield without(text, node, block)


def _plain_signature(text: str, function: ast.FunctionDef) -> Iterator[str]:
    arguments = [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    if not function.returns and not any(argument.annotation for argument in arguments):
        return
    annotations = [function.returns, *(argument.annotation for argument in arguments)]
    end = max(last_line(node) for node in [*annotations, *function.args.defaults] if node)
    lines = text.split("\n")
    while not lines[end - 1].partition("  #")[0].endswith(":") and end < function.body[0].lineno:
        end += 1
    for argument in arguments:
        argument.annotation = None
    function.args.defaults = [ast.Name(ast.get_source_segment(text, node) or "") for node in function.args.defaults]
    header = f"{' ' * function.col_offset}def {function.name}({ast.unparse(function.args)}):"
    body = [ast.unparse(statement) for statement in function.body if statement.lineno == end]  # `def f(): ...`
    yield with_lines(text, function.lineno, end, [" ".join([header, *body])])

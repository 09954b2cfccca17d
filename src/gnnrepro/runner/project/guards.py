"""Whether code stands behind something that lets it fail, or that picks a release: a `try`, a version check."""

import ast
import re
from typing import Any

from gnnrepro.runner.project.bindings import reaching
from gnnrepro.runner.project.scopes import Block, Expression, How, last_name

_ASKS_THE_RELEASE = re.compile(
    r"(?i)(^|_)versions?($|_)|^TYPE_CHECKING$|^(hasattr|callable|find_spec|signature|ismethod)$|^WITH_"
)
_CATCHES = re.compile(r"(Base)?Exception|(Import|ModuleNotFound|Attribute|Type)Error")
_DEEPEST = 3


def is_guarded(at: Expression) -> bool:
    return any(_guards(block, at) for block in at.block.and_outer())


def _guards(block: Block, at: Expression) -> bool:
    node: Any = block.node
    if block.branch == "annotation":
        postponed = any(each.member == "annotations" for each in at.scope.module.imports)
        return postponed or (isinstance(node, ast.AnnAssign) and not at.scope.is_class and bool(at.scope.outer))
    if isinstance(node, ast.Try):
        return block.branch in ("try", "except", "rest") and any(map(_is_forgiving, node.handlers))
    test = (
        node.values[0] if isinstance(node, ast.BoolOp) else node.test if isinstance(node, (ast.If, ast.IfExp)) else None
    )
    return bool(test) and _asks_the_release(Expression(test, at.scope, block), _DEEPEST)


def _is_forgiving(handler: ast.ExceptHandler) -> bool:
    caught = getattr(handler.type, "elts", [handler.type])
    goes_on = not isinstance(handler.body[-1], ast.Raise)
    return goes_on and any(each is None or _CATCHES.fullmatch(last_name(each)) for each in caught)


def _asks_the_release(test: Expression, depth: int) -> bool:
    """Itself, or through a flag such as `IS_NEW = dgl.__version__ >= "1.0"` or one that a `try` sets."""
    for node in ast.walk(test.node):
        if isinstance(node, (ast.Name, ast.Attribute)) and _ASKS_THE_RELEASE.search(last_name(node)):
            return True
        for binding in reaching(node.id, test.of(node)) if isinstance(node, ast.Name) and depth else ():
            source = binding.source
            if binding.how is How.IMPORT and re.search(r"(?i)^(is_)?(pyg|dgl|torch)_?[\w]*\d", last_name(node)):
                return True
            is_flag = binding.how in (How.IS, How.PART) and source.block.branch == "except"
            if is_flag or (binding.how in (How.IS, How.PART) and _asks_the_release(source, depth - 1)):
                return True
    return False

"""Which assignments of a name can reach the place where it is read."""

import ast
from collections.abc import Sequence

from gnnrepro.runner.project.scopes import Binding, Expression, How


def reaching(name: str, at: Expression) -> Sequence[Binding]:
    runs_here = True  # A function runs later than the code around it, so any of that code's assignments may hold.
    for scope in at.scope.and_outer():
        found = scope.bindings.get(name) if scope is at.scope or not scope.is_class else None
        if found and runs_here and not scope.is_comprehension and (len(found) > 1 or not scope.outer):
            found = _last_ones(found, at) or found
        if found:
            return found
        runs_here &= scope.is_comprehension
    return ()


def _last_ones(bindings: Sequence[Binding], at: Expression) -> list[Binding]:
    position = (at.node.lineno, at.node.col_offset)
    around = list(at.block.and_outer())
    taken = {block.node: block.branch for block in around if isinstance(block.node, ast.If) and block.branch != "rest"}
    loops = [block for block in around if block.branch == "loop"]
    found = []
    for binding in reversed([each for each in bindings if each.after <= position]):
        blocks = list(binding.source.block.and_outer())
        if loops or all(taken.get(block.node, block.branch) == block.branch for block in blocks):
            found.append(binding)
        if (
            blocks[0] in around
            and binding.how not in (How.HOLDS, How.HOLDS_ALL)
            and binding.source.scope in at.scope.and_outer()
        ):
            loops = [loop for loop in loops if loop not in blocks]  # It runs anew in each round of the others.
            break
    later = (each for each in bindings if each.after > position)
    return found + [each for each in later if any(loop in each.source.block.and_outer() for loop in loops)]

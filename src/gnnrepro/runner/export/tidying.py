"""Taking out of a flattened test what nobody would have written, and giving its variables their names back."""

import ast
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from gnnrepro.runner.export.edits import blocks
from gnnrepro.runner.export.flattening import NUMBERED

_HOLDERS = ("Data", "SimpleNamespace")
_WITHOUT_EFFECT = ("torch.tensor", "enumerate", *_HOLDERS)


def tidy(tree: ast.Module, taken: Iterable[str]) -> None:
    """`taken` are the names of imports."""
    _drop_defaults(tree)
    _open_holders(tree)
    _drop_unread_features(tree)
    while _remove(tree, _unread_variables(tree)):
        pass
    _merge_result(tree)
    _name_variables(tree, {*taken, "got", "expected"})
    _remove(tree, lambda node: isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == ast.unparse(node.value))


def _remove(tree: ast.Module, is_idle: Callable[[ast.stmt], bool]) -> bool:
    found = [(block, node) for block in blocks(tree) for node in block if is_idle(node)]
    for block, node in found:
        block[:] = [each for each in block if each is not node] or [ast.Pass()]
    return bool(found)


def _calls(tree: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    return ((ast.unparse(node.func), node) for node in ast.walk(tree) if isinstance(node, ast.Call))


def _drop_defaults(tree: ast.Module) -> None:
    for function, call in _calls(tree):
        if function in ("torch.tensor", "dgl.graph", "dgl.heterograph"):
            values = [node for node in ast.walk(call.args[0]) if isinstance(node, ast.expr)]
            kinds = {type(node.value) if isinstance(node, ast.Constant) else type(node) for node in values}
            is_long = int in kinds and kinds <= {int, ast.List, ast.Tuple}
            defaults = ["device='cpu'", *["dtype=torch.long"] * is_long]
            call.keywords = [each for each in call.keywords if ast.unparse(each) not in defaults]


def _open_holders(tree: ast.Module) -> None:
    """`data.x` as `x`, where `data` does nothing but hold it."""
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=ast.Name(id=kind)) as call):
                held = {f"{name}.{each.arg}": each.value for each in call.keywords}
                reads = [each for each in ast.walk(tree) if _is_read(each) and ast.unparse(each) in held]
                is_plain = all(isinstance(value, ast.Name | ast.Constant) for value in held.values())
                if kind in _HOLDERS and is_plain and len(reads) == _reads(tree)[name]:
                    _Replacer({each: held[ast.unparse(each)] for each in reads}).visit(tree)


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)


class _Replacer(ast.NodeTransformer):
    def __init__(self, changes: dict[ast.AST, ast.expr]) -> None:
        self.changes = changes

    def visit(self, node: ast.AST) -> ast.AST:
        return (
            ast.parse(ast.unparse(self.changes[node]), mode="eval").body
            if node in self.changes
            else super().visit(node)
        )


def _drop_unread_features(tree: ast.Module) -> None:
    """The builders always add `x` and `w`. No library reads those unasked, but for PyG's `x`."""

    def stores(node: ast.stmt, ending: str) -> bool:
        return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith(ending)

    statements, text = [node for block in blocks(tree) for node in block], ast.unparse(tree)
    idle = [
        f"data[{key}]" for key in ("'x'", "'w'") if text.count(key) == sum(stores(n, f"[{key}]") for n in statements)
    ]
    if not any(_is_read(node) and ast.unparse(node).endswith((".w", ".w_dict")) for node in ast.walk(tree)):
        idle += [".w"] * ("'w'" not in text)
    for function, call in _calls(tree):
        call.keywords = [each for each in call.keywords if not (function in _HOLDERS and f".{each.arg}" in idle)]
    _remove(tree, lambda node: any(stores(node, ending) for ending in idle))


def _reads(tree: ast.AST) -> Counter[str]:
    return Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))


def _unread_variables(tree: ast.Module) -> Callable[[ast.stmt], bool]:
    reads = _reads(tree)

    def is_unread(node: ast.stmt) -> bool:
        if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Name | ast.Tuple):
            return False
        names = [each.id for each in ast.walk(node.targets[0]) if isinstance(each, ast.Name)]
        is_inert = all(name in _WITHOUT_EFFECT or name.endswith((".tolist", ".edges")) for name, _ in _calls(node))
        return is_inert and all(NUMBERED in name and not reads[name] for name in names)

    return is_unread


def _merge_result(tree: ast.Module) -> None:
    """`out = f(x)` and `got = out` as one statement."""
    match tree.body[-3:-1]:
        case [ast.Assign(targets=[ast.Name(id=name)], value=value), ast.Assign(value=ast.Name(id=read)) as got]:
            if name == read and _reads(tree)[name] == 1:
                got.value = value
                del tree.body[-3]


def _name_variables(tree: ast.Module, taken: set[str]) -> None:
    """Each gets its name in the test, and a number only while another of that name is still needed."""
    places: dict[str, list[int]] = {}
    for place, statement in enumerate(tree.body):
        for node in ast.walk(statement):
            if name := _name_of(node):
                places.setdefault(name, []).append(place)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):  # It may be called at any later time.
            for name in filter(None, map(_name_of, ast.walk(node))):
                places[name] += [len(tree.body)] * (NUMBERED in name)
    chosen: dict[str, str] = {}
    for variable in (name for name in places if NUMBERED in name):
        base, first = variable.partition(NUMBERED)[0], places[variable][0]
        start = tree.body[first]
        takes_over = isinstance(start, ast.Assign) and variable in map(_name_of, ast.walk(start.targets[0]))
        busy = {name for other, name in chosen.items() if max(places[other]) >= first + takes_over}
        busy |= taken | {name for name in places if set(places[name]) & set(places[variable])}
        options = itertools.chain([base], (f"{base}{number}" for number in itertools.count(2)))
        chosen[variable] = base if base == "_" else next(name for name in options if name not in busy)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = chosen.get(node.id, node.id)
        elif isinstance(node, ast.FunctionDef):
            node.name = chosen.get(node.name, node.name)


def _name_of(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.name if isinstance(node, ast.FunctionDef) else ""

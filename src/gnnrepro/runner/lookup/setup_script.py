"""The requirements that a setup.py spells out, read from its syntax. It is never run."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.text_files import read_typed

_LONGEST_REQUIREMENT = 500


def requirements_in(path: Path, keyword: str) -> list[str]:
    """Each text that may reach this keyword of `setup()`, whichever branches run. What is computed is left out."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            script = _Script(ast.parse(read_typed(path)))
        return [text for value in script.keyed.get(keyword, ()) for text in script.texts(value)]
    except SyntaxError as error:
        raise BadInput(f"{path}, line {error.lineno}: not valid Python: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise BadInput(f"{path}: it is nested too deeply") from None


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        self.named: dict[str, list[ast.expr]] = {}  # What is put into each variable, or returned by each function.
        self.keyed: dict[object, list[ast.expr]] = {}  # What stands under each keyword, or each key of a dict.
        self._followed: set[tuple[str, object]] = set()
        self._known: dict[str, str | None] = {}
        for node in ast.walk(tree):
            for target, value in _bindings(node):
                match target:
                    case ast.Name(name):
                        self.named.setdefault(name, []).append(value)
                    case ast.Constant(key):
                        self.keyed.setdefault(key, []).append(value)
                    case ast.Subscript(ast.Name(name), ast.Constant(key)):
                        self.named.setdefault(name, []).append(value)
                        self.keyed.setdefault(key, []).append(value)

    def texts(self, node: ast.expr) -> Iterator[str]:
        if (text := self._text(node)) is not None:
            yield from text.splitlines()
        else:
            for part in self._parts(node):
                yield from self.texts(part)

    def _parts(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
                return parts
            case ast.Starred(part) | ast.Call(ast.Attribute(part, "split" | "splitlines" | "strip" | "copy")):
                return [part]
            case ast.IfExp(_, one, other):
                return [one, other]
            case ast.BinOp(left, ast.Add(), right) if self._text(left) is None and self._text(right) is None:
                return [left, right]
            case ast.Call(ast.Name("list" | "tuple" | "sorted" | "set" | "dict"), arguments, keywords):
                return [*arguments, *(each.value for each in keywords)]
            case ast.Name(name) | ast.Call(ast.Name(name), [], []) if ("name", name) not in self._followed:
                self._followed.add(("name", name))
                return self.named.get(name, [])
            case ast.Subscript(_, ast.Constant(key)) if ("key", key) not in self._followed:
                self._followed.add(("key", key))
                return self.keyed.get(key, [])
        return []

    def _text(self, node: ast.expr) -> str | None:
        """The one text that this can be."""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.FormattedValue(value):
                return self._text(value)
            case ast.Name(name) if len(self.named.get(name, ())) == 1:
                if name not in self._known:
                    self._known[name] = None  # It may be defined by itself.
                    self._known[name] = self._text(self.named[name][0])
                return self._known[name]
            case ast.JoinedStr(parts):
                return self._joined(parts)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([left, right])
        return None

    def _joined(self, parts: list[ast.expr]) -> str | None:
        texts = list(map(self._text, parts))
        joined = "".join(filter(None, texts))
        return None if None in texts or len(joined) > _LONGEST_REQUIREMENT else joined


def _bindings(node: ast.AST) -> list[tuple[ast.expr | None, ast.expr]]:
    match node:
        case ast.Assign(targets, value):
            return [(target, value) for target in targets]
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            return [(target, value)]
        case ast.Call(ast.Attribute(owner, "append" | "extend" | "insert" | "update"), [*_, value]):
            return [(owner, value)]
        case ast.FunctionDef(name):
            returned = (each.value for each in ast.walk(node) if isinstance(each, ast.Return))
            return [(ast.Name(name), value) for value in returned if value]
        case ast.keyword(str(key), value):
            return [(ast.Constant(key), value)]
        case ast.Dict(keys, values):
            return list(zip(keys, values, strict=True))
    return []

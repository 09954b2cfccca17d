"""A module's source, cut into its imports and its other top-level statements."""

import ast
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_python
from gnnrepro.model.suite import PACKAGE, TEST_FOLDERS
from gnnrepro.runner.export import edits
from gnnrepro.runner.export.scopes import bound_by, name_of_import

# What only a script needs, as a module that is never imported.
SCRIPT_PARTS = "gnnrepro.script_parts"


class Symbol(NamedTuple):
    """`name` in `module`, or the module itself if the name is empty."""

    module: str
    name: str = ""


class Import(NamedTuple):
    symbol: Symbol
    aliased: bool  # `import a.b as c` binds a.b, and `import a.b` binds a.


class Statement(NamedTuple):
    line: int
    text: str
    defines: frozenset[str]


@dataclass
class Source:
    text: str = ""
    imports: dict[str, list[Import]] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    unused_imports: list[str] = field(default_factory=list)  # They are there for their effect.

    def defining(self, name: str) -> list[Statement]:
        """With the statements that define nothing, since they may fill what it names."""
        found = [statement for statement in self.statements if name in statement.defines]
        return found and found + [statement for statement in self.statements if not statement.defines]


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("gnnrepro", *TEST_FOLDERS)


def module_at(path: Path, root: Path) -> str:
    return ".".join(path.relative_to(root).with_suffix("").parts)


@cache
def path_of(module: str, root: Path) -> Path | None:
    if module == SCRIPT_PARTS:
        return Path(__file__).with_name("script_parts.py.txt")
    first, *rest = module.split(".")
    base = (PACKAGE if first == "gnnrepro" else root / first).joinpath(*rest)
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


@cache
def read_source(module: str, root: Path) -> Source:
    path = path_of(module, root)
    try:
        return parse_source(read_python(path), module, path.name == "__init__.py") if path else Source()
    except SyntaxError as error:
        raise BadInput(f"{path}, line {error.lineno}: {error.msg}") from None


def parse_source(text: str, module: str, is_package: bool = False) -> Source:
    source, tree, lines = Source(text), ast.parse(text), text.split("\n")
    package = module if is_package else module.rpartition(".")[0]
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            _note_import(source, node, package)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # A docstring.
            piece = "\n".join(lines[edits.first_line(node, lines) - 1 : edits.last_line(node)])
            if "import " in piece:
                piece = _hoist_imports(source, piece, package)
            source.statements.append(Statement(node.lineno, piece, frozenset(bound_by([node]))))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    source.unused_imports = [name for name in source.imports if name not in used]
    return source


def _note_import(source: Source, node: ast.Import | ast.ImportFrom, package: str) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            symbol = Symbol(alias.name)
        else:
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            symbol = Symbol(".".join(filter(None, [above, node.module])), alias.name)
        source.imports.setdefault(name_of_import(alias), []).append(Import(symbol, bool(alias.asname)))


def _hoist_imports(source: Source, text: str, package: str) -> str:
    """Take our own imports out of functions, and torch's. Any other stays, since it may be the bug or be optional."""
    for block in edits.blocks(ast.parse(text)):
        for node in block:
            ours = isinstance(node, ast.ImportFrom) and (node.level or is_ours(node.module or ""))
            if isinstance(node, ast.Import | ast.ImportFrom) and (ours or ast.unparse(node) == "import torch"):
                _note_import(source, node, package)
                return _hoist_imports(source, edits.without(text, node, block), package)
    return text

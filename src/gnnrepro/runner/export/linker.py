"""Gathering all that some code reaches, in any of our modules, into one namespace."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gnnrepro.model.errors import CannotTell
from gnnrepro.runner.export import edits
from gnnrepro.runner.export.annotations import unmarked
from gnnrepro.runner.export.cuts import GRAPH_KINDS, Facts, attributes_read, trimmed
from gnnrepro.runner.export.fixture_files import UNPACKER, with_fixtures, with_named_graphs
from gnnrepro.runner.export.scopes import Use, global_uses
from gnnrepro.runner.export.sources import SCRIPT_PARTS, Import, Source, Statement, Symbol, is_ours, read_source

MAIN = "__main__"
_CELL = Symbol("gnnrepro.harness.cell", "Cell")
# The harness's own read package metadata, with libraries that a framework does not bring.
_STAND_INS = {
    Symbol("gnnrepro.harness.probes", name): Symbol(SCRIPT_PARTS, name) for name in ("is_installed", "version")
}
# What the code that stands in for a fixture names, with no import of it.
_FOR_FIXTURES = {
    UNPACKER: Symbol(SCRIPT_PARTS, UNPACKER),
    "Case": Symbol("gnnrepro.harness.cases", "Case"),
    **{kind: Symbol("gnnrepro.harness.graphs", kind) for kind in GRAPH_KINDS},
}


class Foreign(NamedTuple):
    """What an import of another library binds."""

    imports: tuple[Import, ...]
    name: str


Target = Symbol | Foreign


class Reference(NamedTuple):
    node: ast.expr
    target: Target
    use: Use


@dataclass
class Piece:
    module: str
    statement: Statement
    text: str
    references: list[Reference] = field(default_factory=list)


class Linker:
    """`main` is the code that starts the script, and `home` the module whose names stay as they are."""

    def __init__(self, main: Source, home: str, root: Path, facts: Facts) -> None:
        self.main, self.home, self.root = main, home, root
        # What is kept decides what is true of the script, and that decides what is kept: start from the least.
        while True:
            self.pieces = self._reach(facts)
            found = self._facts(facts)
            if found == facts:
                break
            same_branches = (found.sampled, found.kinds) == (facts.sampled, facts.kinds)
            facts = found if same_branches else found._replace(attributes=frozenset())
        self.names = self._choose_names()

    def source(self, module: str) -> Source:
        return self.main if module == MAIN else read_source(module, self.root)

    def text_of(self, piece: Piece) -> str:
        text = edits.replaced(piece.text, [(node, self.names[target]) for node, target, _ in piece.references])
        for name in piece.statement.defines:
            new = self.names.get(Symbol(piece.module, name), name)
            text = re.sub(rf"^(def|class) {name}\b", rf"\1 {new}", text, count=1, flags=re.MULTILINE)
        return text

    def resolve(self, module: str, name: str) -> Target | None:
        """None for a built-in."""
        source = self.source(module)
        if source.defining(name):
            return _STAND_INS.get(Symbol(module, name), Symbol(module, name))
        if name not in source.imports:
            return _FOR_FIXTURES.get(name)
        symbol = source.imports[name][-1].symbol
        if not is_ours(symbol.module):
            return Foreign(tuple(sorted(set(source.imports[name]))), name)
        return self._member(symbol.module, symbol.name) if symbol.name else symbol

    def _member(self, module: str, name: str) -> Target:
        submodule = Symbol(f"{module}.{name}")
        return submodule if self.source(submodule.module).statements else self.resolve(module, name) or submodule

    def _reach(self, facts: Facts) -> list[Piece]:
        pieces: dict[tuple[str, int], Piece] = {}
        pending = [(MAIN, statement) for statement in self.main.statements]
        while pending:
            module, statement = pending.pop()
            if (module, statement.line) in pieces:
                continue
            if module.startswith("gnnrepro"):
                text = trimmed(statement.text, facts)
            else:
                text = with_fixtures(unmarked(statement.text), self.source(module).text, self.root)
            piece = pieces[module, statement.line] = Piece(module, statement, with_named_graphs(text))
            piece.references = list(self._references(piece))
            for _, target, _ in piece.references:
                if isinstance(target, Symbol):
                    pending += [(target.module, found) for found in self.source(target.module).defining(target.name)]
        return list(pieces.values())

    def _references(self, piece: Piece) -> Iterator[Reference]:
        for use in _uses(piece.text):
            node: ast.expr = use.name
            target = self.resolve(piece.module, use.name.id)
            if isinstance(target, Symbol) and not target.name and use.attribute:
                node, target = use.attribute, self._member(target.module, use.attribute.attr)
            if isinstance(target, Symbol) and not target.name:
                raise CannotTell(
                    f"{piece.module}, line {piece.statement.line}: `{ast.unparse(node)}` is not a function, class or "
                    "value of that module. A script holds only those, so name them one by one."
                )
            if target:
                yield Reference(node, target, use)

    def _facts(self, before: Facts) -> Facts:
        kinds, attributes, sampled = set(before.kinds), set(before.attributes), before.sampled
        for piece in self.pieces:
            targets = {reference.target for reference in piece.references}
            kinds |= {target.name for target in targets if target.name in GRAPH_KINDS}
            attributes |= attributes_read(piece.text)
            makes_a_cell = _CELL in targets or re.search(r"(?<!self)\.sampled = |\bsampled=", piece.text)
            if makes_a_cell and piece.module != MAIN:
                sampled = None
        return Facts(sampled, before.on_dgl, frozenset(kinds), frozenset(attributes))

    def _choose_names(self) -> dict[Target, str]:
        """Its own name for each, unless another has it, or a local one would hide it where it is used."""
        hidden: dict[Target, set[str]] = {}
        for piece in sorted(self.pieces, key=lambda piece: (piece.module != self.home, piece.module != MAIN)):
            for name in sorted(piece.statement.defines):
                hidden.setdefault(Symbol(piece.module, name), set())
            for _, target, use in piece.references:
                hidden.setdefault(target, set()).update(use.shadowing)
        names: dict[Target, str] = {}
        holders: dict[str, object] = {}
        for target in sorted(hidden, key=lambda target: not self._is_at_home(target)):
            name = target.name
            if not self._is_at_home(target):
                while (
                    name in hidden[target] or hasattr(builtins, name) or holders.get(name, _key(target)) != _key(target)
                ):
                    name = _longer(name, target)
            names[target], holders[name] = name, _key(target)
        return names

    def _is_at_home(self, target: Target) -> bool:
        return self.resolve(self.home, target.name) == target and (
            isinstance(target, Foreign) or target.module == self.home
        )


def _key(target: Target) -> object:
    """Equal for two targets that may share a name, as `import a` and `import a.b` do."""
    if isinstance(target, Symbol):
        return target
    symbol, aliased = target.imports[0]
    return ".".join(filter(None, symbol)) if symbol.name or aliased else target.name


def _longer(name: str, target: Target) -> str:
    if isinstance(target, Symbol) and name == target.name:
        prefix = target.module.rpartition(".")[2].strip("_").removeprefix("on_")
        return f"{prefix}_{name.lstrip('_')}"
    return f"{name}_"


@cache
def _uses(text: str) -> list[Use]:
    return global_uses(ast.parse(text))

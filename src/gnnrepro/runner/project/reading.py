"""A whole project, read: its modules, who calls whom, and every use of a library."""

import ast
import gc
from collections.abc import Iterable
from pathlib import Path

from gnnrepro.runner.project.evaluation import Callers, Evaluator
from gnnrepro.runner.project.files import read_files
from gnnrepro.runner.project.modules import Modules
from gnnrepro.runner.project.results import entered
from gnnrepro.runner.project.scopes import Module, Scope, last_name
from gnnrepro.runner.project.uses import Uses
from gnnrepro.runner.project.values import Defined, Vague

_MAKES_A_PACKAGE = ("setup.py", "setup.cfg", "pyproject.toml", "__init__.py")


class Reading:
    def __init__(self, project: Path) -> None:
        self.folder = project.resolve()
        gc.disable()  # Millions of nodes are made and none is freed, so each collection would be in vain.
        try:
            self.files = read_files(project)
            self.sources = self._sources()
            self.strings = {text for module in self.sources for text in module.strings}
            self.modules = Modules(self.sources, self.folder.name)
            self.callers = self._callers(is_package=any((project / name).exists() for name in _MAKES_A_PACKAGE))
            self.evaluator = Evaluator(self.modules, self.callers)
            self.uses = Uses(self.sources, self.evaluator)
        finally:
            gc.freeze()
            gc.enable()

    def _sources(self) -> list[Module]:
        found = []
        for file in self.files.sources:
            try:
                found.append(Module(file))
            except RecursionError:
                self.files.unread.append(f"{file.name} was not read: it is nested too deeply")
        return found

    def _callers(self, is_package: bool) -> Callers:
        callers, evaluator = Callers(), Evaluator(self.modules, Callers())
        for at in (at for module in self.sources for at in module.calls):
            for callee in evaluator.values(at.of(at.node.func)):
                for function, call in entered(callee, at, evaluator):
                    callers.of.setdefault(function, []).append(call)
        if not is_package:  # Others call a package's functions.
            callers.closed = self._closed(callers.of, evaluator)
        return callers

    def _closed(self, functions: Iterable[Scope], evaluator: Evaluator) -> set[Scope]:
        """Those that are never handed on, named in a string, or called on something unknown."""
        names = {function: _public_name(function) for function in functions}
        wanted = set(names.values()) - self.strings - self.files.words_in_settings() - {""}
        handed_on: set[Scope] = set()
        for module in self.sources:
            bases = {base.node for kind in module.classes for base in kind.bases}
            for at in (*module.reads, *(call.of(call.node.func) for call in module.calls)):
                if last_name(at.node) in wanted and not evaluator.values(at).isdisjoint(Vague):
                    wanted.remove(last_name(at.node))
            for at in module.reads:
                if last_name(at.node) in wanted and at.node not in bases:
                    handed_on.update(each.scope for each in evaluator.values(at) if isinstance(each, Defined))
        return {each for each, name in names.items() if name in wanted and handed_on.isdisjoint((each, each.outer))}


def _public_name(function: Scope) -> str:
    """Nothing where a framework may call it: a method, a lambda, or anything with a decorator."""
    if isinstance(function.node, ast.Lambda) or not function.outer:
        return ""
    named = function.outer if function.node.name == "__init__" else function
    return "" if named.decorators or (named.outer and named.outer.is_class) else str(getattr(named.node, "name", ""))

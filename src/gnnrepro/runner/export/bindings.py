"""What the names of a test stand for while it is flattened."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from gnnrepro.runner.export.scopes import bound_by, name_of_import
from gnnrepro.runner.export.sources import is_ours
from gnnrepro.runner.export.static_values import (
    PURE_BUILTINS,
    PURE_MODULES,
    Known,
    NoShortScript,
    graph_classes,
    is_data,
)


@dataclass(frozen=True)
class Harness:
    """A name that is imported from the harness, such as `on_pyg.whole`."""

    name: str


@dataclass
class Namespace:
    """A module's top level. `define` is given a statement the first time that one of its names is needed."""

    tree: ast.Module
    define: Callable[[ast.stmt, "Scope"], object]
    imports: dict[str, ast.stmt]  # Those of the script, by the name that they bind.
    is_builders: bool = False
    pure: dict[ast.expr, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.scope = Scope(self)
        self.statements = {name: node for node in self.tree.body for name in bound_by([node])}

    def load(self, name: str) -> ast.expr:
        node, plain = self.statements.pop(name, None), ast.Name(name, ast.Load())
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._imported(node, plain)
        if node:
            self.define(node, self.scope)
            return self.scope.names.get(name, plain)
        if name in PURE_BUILTINS:
            self.pure[plain] = getattr(builtins, name)
        return plain

    def _imported(self, node: ast.Import | ast.ImportFrom, name: ast.Name) -> ast.expr:
        alias = next(alias for alias in node.names if name_of_import(alias) == name.id)
        is_member = isinstance(node, ast.ImportFrom)
        module = str(node.module) if isinstance(node, ast.ImportFrom) else alias.name
        if is_ours(module):
            return Known(graph_classes().get(alias.name, Harness(alias.name)))
        if module in PURE_MODULES:
            self.pure[name] = getattr(import_module(module), alias.name) if is_member else import_module(module)
        self.imports[name.id] = ast.ImportFrom(module, [alias], 0) if is_member else ast.Import([alias])
        return name


@dataclass
class Scope:
    module: Namespace
    outer: "Scope | None" = None
    names: dict[str, ast.expr] = field(default_factory=dict)
    # The script itself assigns to these, in a loop or a branch, so they keep one variable.
    pinned: set[str] = field(default_factory=set)

    def inner(self) -> "Scope":
        return Scope(self.module, self)

    def __getitem__(self, name: str) -> ast.expr:
        if name not in self.names and self.outer:
            return self.outer[name]
        if name not in self.names:
            self.names[name] = self.module.load(name)
        return self.names[name]

    def known(self, node: ast.expr) -> Known | None:
        """Its value, if Python can work that out from known names alone."""
        try:
            value = self.evaluate(node)
        except Exception:  # Mostly a NameError, for a tensor or a framework. A real one comes again in the script.
            return None
        return Known(value) if is_data(value) else None

    def evaluate(self, node: ast.expr | ast.FunctionDef) -> Any:
        values: dict[str, Any] = {"__builtins__": {}}
        own = bound_by([*node.body]) if isinstance(node, ast.FunctionDef) else set()
        for name in {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - own:
            bound = self[name]
            if isinstance(bound, Known) and not isinstance(bound.value, Harness):
                values[name] = bound.value
            elif bound in self.module.pure:
                values[name] = self.module.pure[bound]
        if isinstance(node, ast.FunctionDef):
            exec(compile(ast.Module([node], []), "<report>", "exec"), values)
            return values[node.name]
        return eval(compile(ast.fix_missing_locations(ast.Expression(node)), "<report>", "eval"), values)


@dataclass
class Function:
    node: ast.FunctionDef | ast.Lambda
    scope: Scope

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.scope.evaluate(self.node)(*arguments, **keywords)

    @property
    def body(self) -> list[ast.stmt]:
        return [ast.Return(self.node.body)] if isinstance(self.node, ast.Lambda) else self.node.body

    def parameters(self, call: ast.Call, default: Callable[[ast.expr], ast.expr]) -> dict[str, ast.expr]:
        """The call's arguments, by the names of the parameters that take them."""
        signature = self.node.args
        names = [argument.arg for argument in signature.args]
        keywords = {str(keyword.arg): keyword.value for keyword in call.keywords}
        if "None" in keywords or any(isinstance(each, ast.Starred) for each in call.args):
            raise NoShortScript("a function of the module is called with unpacked arguments")
        bound = dict(zip(names, call.args, strict=False))
        defaults = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
        defaults |= {
            arg.arg: node for arg, node in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if node
        }
        for name in [*names[len(bound) :], *(argument.arg for argument in signature.kwonlyargs)]:
            bound[name] = keywords.pop(name) if name in keywords else default(defaults[name])
        if signature.vararg:
            bound[signature.vararg.arg] = ast.Tuple(call.args[len(names) :], ast.Load())
        if signature.kwarg:
            bound[signature.kwarg.arg] = ast.Dict([*map(Known, keywords)], [*keywords.values()])
        return bound

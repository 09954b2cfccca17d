"""One pass over a file: which names are bound where, and where it calls, reads and imports something."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from gnnrepro.runner.project.files import Place, SourceFile

_ADD_ONE = {"append", "insert", "add", "add_module", "setdefault"}
_ADD_ALL = {"extend", "update"}
_LONGEST_NAME = 120


class How(Enum):
    """How a name gets its value from an expression."""

    IS = auto()
    EACH = auto()  # A loop's variable.
    PART = auto()  # Of a tuple that is unpacked.
    HOLDS = auto()  # It is put into the list or dict of that name.
    HOLDS_ALL = auto()
    IMPORT = auto()
    DEFINITION = auto()
    PARAMETER = auto()
    OTHERWISE = auto()


@dataclass(eq=False, slots=True)
class Block:
    """Statements that run or not together, such as one branch of an `if`."""

    outer: "Block | None"
    node: ast.AST
    branch: str

    def and_outer(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.outer


class Expression(NamedTuple):
    node: Any
    scope: "Scope"
    block: Block

    def of(self, node: ast.AST) -> "Expression":
        return Expression(node, self.scope, self.block)

    @property
    def place(self) -> Place:
        """Of the name that is called or read, which ends a chain that may span lines."""
        named: Any = getattr(self.node, "func", self.node)
        return self.scope.module.file.place(named.end_lineno if hasattr(named, "attr") else named.lineno)


class Binding(NamedTuple):
    how: How
    source: Expression
    after: tuple[int, int]  # The line and column from which it holds.
    detail: Any = None  # The steps into a tuple, a dict's key, what is imported, or the scope that is defined.


class Import(NamedTuple):
    module: str
    member: str
    level: int
    at: Expression


@dataclass(eq=False)
class Scope:
    node: Any
    outer: "Scope | None"
    module: "Module"
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    returns: list[Expression] = field(default_factory=list)
    attributes: dict[str, list[Binding]] = field(default_factory=dict)  # Of a class: what its methods set on `self`.
    bases: list[Expression] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)  # Declared `global` or `nonlocal`.

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_comprehension(self) -> bool:
        return hasattr(self.node, "generators")

    @property
    def decorators(self) -> list[str]:
        return [last_name(each) for each in getattr(self.node, "decorator_list", ())]

    @property
    def own_name(self) -> str:
        """What a method calls `self` or `cls`."""
        if not (self.outer and self.outer.is_class and isinstance(self.node, (ast.FunctionDef, ast.AsyncFunctionDef))):
            return ""
        first = [*self.node.args.posonlyargs, *self.node.args.args][:1]
        return first[0].arg if first and "staticmethod" not in self.decorators else ""

    def and_outer(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


def last_name(node: Any) -> str:
    node = getattr(node, "func", node)
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


class Module(ast.NodeVisitor):
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.calls: list[Expression] = []
        self.reads: list[Expression] = []  # Names and attributes that are not called.
        self.receivers: set[ast.AST] = set()  # Those whose attribute is read in turn.
        self.imports: list[Import] = []
        self.classes: list[Scope] = []
        self.strings: set[str] = set()
        self.targets: dict[ast.AST, ast.AST | None] = {}  # What a call or a read is assigned to; None if to nothing.
        self.inner_scopes: dict[ast.AST, Scope] = {}
        self.top = self._scope = Scope(file.tree, None, self)
        self._block = Block(None, file.tree, "")
        self._variables: set[str] = set()
        self._definitions: set[str] = set()
        self._all(file.tree.body)
        # Whatever a variable holds was read where it was assigned.
        variables = self._variables - self._definitions
        self.reads = [at for at in self.reads if getattr(at.node, "id", None) not in variables]

    def _here(self, node: Any) -> Expression:
        return Expression(node, self._scope, self._block)

    def _all(self, nodes: Iterable[ast.AST | None]) -> None:
        outer = self._block
        for node in filter(None, nodes):
            self.visit(node)
            if isinstance(node, (ast.If, ast.Try)) and isinstance(node.body[-1], ast.Return):
                self._block = Block(self._block, node, "rest")
        self._block = outer

    def _branch(self, node: ast.AST, branch: str, body: Iterable[ast.AST | None]) -> None:
        outer, self._block = self._block, Block(self._block, node, branch)
        self._all(body)
        self._block = outer

    def _name(self, name: str, binding: Binding) -> None:
        (self._definitions if binding.how in (How.IMPORT, How.DEFINITION) else self._variables).add(name)
        scopes = [self._scope]
        if name in self._scope.shared or binding.how in (How.HOLDS, How.HOLDS_ALL):
            scopes = [scope for scope in self._scope.and_outer() if name in scope.bindings] or [self.top]
        scopes[0].bindings.setdefault(name, []).append(binding)

    def _bind(self, target: Any, how: How, value: Any, end: Any, detail: Any = None) -> None:
        binding = Binding(how, self._here(value), (end.end_lineno, end.end_col_offset), detail)
        if isinstance(target, ast.Name):
            self._name(target.id, binding)
        elif isinstance(target, ast.Attribute):
            owner = next((each for each in self._scope.and_outer() if each.own_name == last_name(target.value)), None)
            if owner and owner.own_name and owner.outer and isinstance(target.value, ast.Name):
                owner.outer.attributes.setdefault(target.attr, []).append(binding)
        elif isinstance(target, ast.Subscript):
            self._bind(target.value, How.HOLDS if how is How.IS else How.OTHERWISE, value, end, target.slice)
        elif isinstance(target, (ast.Tuple, ast.List)):
            steps = (None,) if how is How.EACH else detail or ()
            exact = how in (How.IS, How.EACH, How.PART) and not any(isinstance(e, ast.Starred) for e in target.elts)
            for place, part in enumerate(target.elts):
                self._bind(part, How.PART if exact else How.OTHERWISE, value, end, (*steps, place) if exact else None)
        elif isinstance(target, ast.Starred):
            self._bind(target.value, How.OTHERWISE, value, end)

    def visit_Load(self, node: ast.AST) -> None:
        pass

    visit_Store = visit_Load

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str) and len(node.value) <= _LONGEST_NAME:
            self.strings.add(node.value)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.reads.append(self._here(node))

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Load):
            self.reads.append(self._here(node))
        self._receiver(node)

    def _receiver(self, node: ast.Attribute) -> None:
        self.receivers.add(node.value)
        if not isinstance(node.value, ast.Name):
            self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        self.calls.append(self._here(node))
        if isinstance(node.func, ast.Attribute):
            self._receiver(node.func)
            if node.func.attr in _ADD_ONE and node.args:
                self._bind(
                    node.func.value,
                    How.HOLDS,
                    node.args[-1],
                    node,
                    node.args[0] if node.func.attr == "setdefault" else None,
                )
            elif node.func.attr in _ADD_ALL:
                self._bind(node.func.value, How.HOLDS_ALL, node.args[0] if node.args else node, node)
        elif not isinstance(node.func, ast.Name):
            self.visit(node.func)
        if last_name(node) in ("getattr", "hasattr") and all(isinstance(each, ast.Constant) for each in node.args[1:2]):
            self.receivers.update(node.args[:1])
        if last_name(node) not in ("super", "callable"):
            self._all([*node.args, *(keyword.value for keyword in node.keywords)])

    def visit_Expr(self, node: ast.Expr) -> None:
        self.targets[node.value] = None
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        self.targets[node.value] = node.targets[0]
        for target in node.targets:
            self._bind(target, How.IS, node.value, node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._branch(node, "annotation", [node.annotation])
        if node.value:
            self._all([node.value, node.target])
            self._bind(node.target, How.IS, node.value, node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        self._bind(node.target, How.IS, node.value, node)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.generic_visit(node)
        is_list = isinstance(node.value, (ast.List, ast.ListComp))
        self._bind(node.target, How.HOLDS_ALL if is_list else How.OTHERWISE, node.value, node)

    def visit_withitem(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        self._bind(node.optional_vars, How.OTHERWISE, node.context_expr, node.context_expr)

    def visit_Return(self, node: ast.Return) -> None:
        self._scope.returns.append(self._here(node.value or ast.Constant(None)))
        self.generic_visit(node)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._scope.shared.update(node.names)

    visit_Nonlocal = visit_Global

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._branch(node, "then", node.body)
        self._branch(node, "else", node.orelse)

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        self._branch(node, "then", [node.body])
        self._branch(node, "else", [node.orelse])

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        self.visit(node.values[0])
        self._branch(node, "operand", node.values[1:])

    def visit_Try(self, node: ast.Try) -> None:
        self._branch(node, "try", node.body)
        for handler in node.handlers:
            self._branch(node, "except", [handler.type, *handler.body])
        self._branch(node, "no error", node.orelse)
        self._all(node.finalbody)

    def visit_match_case(self, node: ast.match_case) -> None:
        self._branch(node, "case", [node.guard, *node.body])

    def visit_While(self, node: ast.While) -> None:
        self._branch(node, "loop", [node.test, *node.body, *node.orelse])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.visit(node.iter)
        outer, self._block = self._block, Block(self._block, node, "loop")
        self._bind(node.target, How.EACH, node.iter, node.iter)
        self._all([*node.body, *node.orelse])
        self._block = outer

    visit_AsyncFor = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> None:
        outer = self._scope
        for loop in node.generators:
            self.visit(loop.iter)
            self._scope = Scope(node, self._scope, self)
            self._bind(loop.target, How.EACH, loop.iter, loop.iter)
            self._all(loop.ifs)
        self.inner_scopes[node] = self._scope
        self._all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self._scope = outer

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            imported = Import(alias.name, "", 0, self._here(alias))
            self.imports.append(imported)
            bound = imported if alias.asname else imported._replace(module=alias.name.partition(".")[0])
            self._bind(ast.Name(alias.asname or bound.module), How.IMPORT, alias, node, bound)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self.imports.append(Import(node.module or "", alias.name, node.level, self._here(alias)))
            self._bind(ast.Name(alias.asname or alias.name), How.IMPORT, alias, node, self.imports[-1])

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._all([*node.decorator_list, *node.bases, *node.keywords])
        inner = Scope(node, self._scope, self, bases=list(map(self._here, node.bases)))
        self.classes.append(inner)
        self._enter(inner, node.body)
        self._bind(ast.Name(node.name), How.DEFINITION, node, node, inner)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._all(node.decorator_list)
        self._branch(node, "annotation", [node.returns, *(each.annotation for each in parameters_of(node.args))])
        self._bind(ast.Name(node.name), How.DEFINITION, node, node, self._function(node, node.body))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self.inner_scopes[node] = self._function(node, [ast.Return(node.body)])

    def _function(self, node: Any, body: list[Any]) -> Scope:
        self._all([*node.args.defaults, *node.args.kw_defaults])
        inner = Scope(node, self._scope, self)
        for each in parameters_of(node.args):
            self._variables.add(each.arg)
            inner.bindings[each.arg] = [Binding(How.PARAMETER, self._here(each), (0, 0), inner)]
        self._enter(inner, body)
        return inner

    def _enter(self, inner: Scope, body: list[Any]) -> None:
        outer, self._scope = self._scope, inner
        self._all(body)
        self._scope = outer


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    listed = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    return list(filter(None, listed))

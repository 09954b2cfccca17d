"""One test in one cell as a flat list of statements: its functions are inlined, and its plain Python is worked out.

This keeps the meaning of tests as they are usually written, and not of all Python. So a script is never shown before
it has been run, and has given what the suite gives.
"""

import ast
import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from gnnrepro.model.files import read_python
from gnnrepro.model.packages import satisfies
from gnnrepro.runner.export.bindings import Function, Harness, Namespace, Scope
from gnnrepro.runner.export.plain_cell import PlainCell, parsed
from gnnrepro.runner.export.scopes import bound_by
from gnnrepro.runner.export.static_values import Known, NoShortScript, is_data, literal
from gnnrepro.runner.export.subjects import Subject

BUILDERS = Path(__file__).with_name("plain_builders.py.txt")
NUMBERED = "__v"  # Between a variable's name and the number that sets it apart.
_COMPARISONS = {"assert_equal": 2, "assert_close": 3}  # With the place of `what`.
_MUTATORS = {"add", "append", "extend", "insert", "pop", "remove", "setdefault", "sort", "update"}
_MOST_UNROLLED = 2


class Flat(NamedTuple):
    """The statements end in a comparison's two sides, as `got` and `expected`."""

    statements: list[ast.stmt]
    imports: dict[str, ast.stmt]
    what: str


class _Reached(Exception):
    pass


def flattened(subject: Subject, packages: Mapping[str, str], comparison: int) -> Flat | None:
    """Up to the comparison with this number, or None if the test makes fewer."""
    if subject.inputs or subject.check.slots:
        raise NoShortScript("its test takes inputs")
    device, precision, sampler = subject.cell.settings
    flattener = _Flattener(subject.module.path, PlainCell(device, precision, sampler == "sampled"), comparison)
    flattener.builders.scope.names["BEFORE_DGL_0_5"] = Known(satisfies(packages, {"dgl": "<0.5"}))
    try:
        flattener.expression(parsed(f"{subject.check.function}(cell)"), flattener.start)
    except _Reached as reached:
        body = flattener.block
        if precision == "amp":
            body = [ast.With([ast.withitem(parsed(f"torch.autocast({device!r})"))], body, lineno=0)]
        return Flat([*flattener.preamble, *body], flattener.imports, str(reached))
    return None


class _Flattener:
    def __init__(self, path: Path, cell: PlainCell, comparison: int) -> None:
        self.cell, self.comparisons_left = cell, comparison
        self.preamble: list[ast.stmt] = []
        self.block: list[ast.stmt] = []
        self.top = self.block
        self.imports: dict[str, ast.stmt] = {"torch": ast.Import([ast.alias("torch")])}
        self.numbers = itertools.count()
        self.builders = Namespace(ast.parse(read_python(BUILDERS)), self._define, self.imports, is_builders=True)
        self.start = Namespace(ast.parse(read_python(path)), self._define, self.imports).scope.inner()
        self.start.names["cell"] = Known(cell)

    # ---- Writing ----

    def _define(self, node: ast.stmt, scope: Scope) -> None:
        with self._writing_to(self.preamble):
            self.statement(node, scope)

    @contextmanager
    def _writing_to(self, block: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
        outer, self.block = self.block, block
        try:
            yield block
        finally:
            self.block = outer

    def _write(self, node: ast.stmt) -> None:
        self.block.append(ast.fix_missing_locations(self._as_code(node)))

    def _as_code(self, node: Any) -> Any:
        if isinstance(node, Known):
            return self._kept_function(node.value) if isinstance(node.value, Function) else literal(node.value)
        return _with_children(node, self._as_code)

    def _variable(self, name: str) -> ast.Name:
        return ast.Name(f"{name}{NUMBERED}{next(self.numbers)}", ast.Load())

    def _kept_function(self, function: Function) -> ast.expr:
        """It is handed to the framework, which calls it."""
        if isinstance(function.node, ast.Lambda):
            scope = _with_parameters(function.node, function.scope)
            return ast.Lambda(function.node.args, self._as_code(self._in_place(function.node.body, scope)))
        name = self._variable(function.node.name)
        self._keep_definition(function.node, function.scope, name.id)
        return name

    def _keep_definition(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope, name: str) -> None:
        kept = copy.copy(node)
        kept.name, kept.decorator_list = name, [self.expression(each, scope) for each in node.decorator_list]
        if isinstance(kept, ast.ClassDef):
            kept.bases = [self.expression(base, scope) for base in kept.bases]
        inner = _with_parameters(node, scope) if isinstance(node, ast.FunctionDef) else scope.inner()
        inner.pinned = bound_by([*node.body])
        inner.names |= {each: ast.Name(each, ast.Load()) for each in inner.pinned}
        with self._writing_to([]) as kept.body:
            for each in node.body:
                if isinstance(each, ast.FunctionDef):
                    self._keep_definition(each, inner if isinstance(node, ast.FunctionDef) else scope, each.name)
                elif (result := self.statement(each, inner)) is not None:
                    self._write(ast.Return(result))
                    break
        kept.body = kept.body or [ast.Pass()]
        self._write(kept)

    # ---- Statements ----

    def statements(self, nodes: Sequence[ast.stmt], scope: Scope) -> ast.expr | None:
        """What they return, if they do."""
        return next((result for node in nodes if (result := self.statement(node, scope)) is not None), None)

    def statement(self, node: ast.stmt, scope: Scope) -> ast.expr | None:
        for name in [] if isinstance(node, ast.FunctionDef | ast.ClassDef) else _mutated(node):
            if isinstance(bound := scope[name], Known) and isinstance(bound.value, list | dict | set):
                self._pin(name, scope)
        match node:
            case ast.Return(value=value):
                return self.expression(value, scope) if value else Known(None)
            case ast.FunctionDef(name=name):
                bare = copy.copy(node)
                bare.decorator_list = [] if name.startswith("test_") else node.decorator_list
                if bare.decorator_list:
                    raise NoShortScript(f"{name} is decorated")
                scope.names[name] = Known(Function(bare, scope))
            case ast.ClassDef(name=name):
                scope.names[name] = ast.Name(name, ast.Load())
                self._keep_definition(node, scope, name)
            case ast.Expr(value=ast.Constant(value=str())):
                self._write(node)
            case ast.Expr(value=value):
                self._for_its_effect(self.expression(value, scope))
            case ast.Assign(targets=[target], value=value):
                self._assign(target, self.expression(value, scope), scope)
            case ast.If(test=test) if known := scope.known(test):
                return self.statements(node.body if known.value else node.orelse, scope)
            case ast.For(orelse=[]) if not _jumps(node) and (items := self._unrolled(node.iter, scope)) is not None:
                for item in items:
                    self._assign(node.target, Known(item), scope)
                    self._without_return(node.body, scope)
            case ast.With(items=[ast.withitem(context_expr=manager, optional_vars=None)]):
                if isinstance(manager := self.expression(manager, scope), Known):
                    return self.statements(node.body, scope)
                self._write(ast.With([ast.withitem(manager)], self._nested(node.body, scope), lineno=0))
            case _:
                self._keep(node, scope)
        return None

    def _keep(self, node: ast.stmt, scope: Scope) -> None:
        """A statement that the script has to run as it is."""
        if isinstance(node, ast.Import | ast.ImportFrom):
            scope.names |= {name: ast.Name(name, ast.Load()) for name in bound_by([node])}
            return self._write(node)
        if not isinstance(node, ast.For | ast.If | ast.With | ast.AugAssign | ast.Delete | ast.Assert | ast.Pass):
            raise NoShortScript(f"it has a `{ast.unparse(node).split()[0].rstrip(':')}` statement")
        for name in sorted(bound_by([node])):
            self._pin(name, scope)
        kept = copy.copy(node)
        for name, value in ast.iter_fields(node):
            is_block = name in ("body", "orelse") and value
            setattr(kept, name, self._nested(value, scope) if is_block else self._parts(value, scope))
        return self._write(kept)

    def _nested(self, nodes: Sequence[ast.stmt], scope: Scope) -> list[ast.stmt]:
        with self._writing_to([]) as block:
            self._without_return(nodes, scope)
        return block or [ast.Pass()]

    def _without_return(self, nodes: Sequence[ast.stmt], scope: Scope) -> None:
        if self.statements(nodes, scope) is not None:
            raise NoShortScript("it returns from inside a block")

    def _for_its_effect(self, value: ast.expr) -> None:
        if any(isinstance(each, ast.Call) for each in ast.walk(value)) or isinstance(value, ast.Attribute):
            self._write(ast.Expr(value))

    def _pin(self, name: str, scope: Scope) -> None:
        if name not in scope.pinned:
            variable = self._variable(name)
            if name in scope.names:
                self._write(ast.Assign([variable], scope.names[name], lineno=0))
            scope.names[name] = variable
            scope.pinned.add(name)

    def _assign(self, target: ast.expr, value: ast.expr, scope: Scope) -> None:
        is_alias = isinstance(value, Known | ast.Name | ast.Tuple) and _are_plain([value])
        if isinstance(target, ast.Name) and target.id not in scope.pinned and is_alias:
            scope.names[target.id] = value
        elif isinstance(target, ast.Tuple) and len(parts := _elements(value) or []) == len(target.elts):
            for each, part in zip(target.elts, parts, strict=True):
                self._assign(each, part, scope)
        else:
            scope.names |= {name: self._variable(name) for name in sorted(bound_by([target]) - scope.pinned)}
            self._write(ast.Assign([self._parts(target, scope)], value, lineno=0))

    def _unrolled(self, iterable: ast.expr, scope: Scope) -> list[Any] | None:
        """The items of a loop that reads better written out, or that has to be."""
        known = scope.known(ast.List([ast.Starred(iterable, ast.Load())], ast.Load()))
        if not known:
            return None
        has_to = scope.module.is_builders or not is_data(known.value, graphs=False)
        return known.value if has_to or len(known.value) <= _MOST_UNROLLED else None

    # ---- Expressions ----

    def expression(self, node: ast.expr, scope: Scope) -> ast.expr:
        if isinstance(node, ast.Name):
            return scope[node.id]
        if isinstance(node, ast.Lambda):
            return Known(Function(node, scope))
        if known := scope.known(node):
            return known
        match node:
            case ast.Call():
                return self._call(self._parts_of(node, scope))
            case ast.IfExp():
                if isinstance(test := self.expression(node.test, scope), Known):
                    return self.expression(node.body if test.value else node.orelse, scope)
                return ast.IfExp(test, self._in_place(node.body, scope), self._in_place(node.orelse, scope))
            case ast.BoolOp(op=op):
                values, neutral = [self._in_place(each, scope) for each in node.values], isinstance(op, ast.And)
                values = [each for each in values if not (isinstance(each, Known) and each.value is neutral)]
                return ast.BoolOp(op, values) if len(values) > 1 else next(iter(values), Known(neutral))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node, scope)
        kept: ast.expr = self._parts_of(node, scope)
        match kept:
            case ast.Attribute(value=Known(value=Harness(name=module)), attr=name):
                return Known(Harness(f"{module}.{name}"))
            case ast.Attribute(value=Known(value=PlainCell()), attr="dtype"):
                return self.cell.dtype_in_torch()
            case ast.Subscript(value=ast.Dict(keys=[Known(value=only)], values=[value]), slice=Known(value=key)):
                return value if key == only else kept
            case ast.Subscript(value=ast.Tuple(elts=parts), slice=Known(value=int(place))) if _are_plain(parts):
                return parts[place]
        return kept

    def _parts_of(self, node: Any, scope: Scope) -> Any:
        return _with_children(node, lambda child: self._parts(child, scope))

    def _parts(self, node: Any, scope: Scope) -> Any:
        """Of anything in a tree. A target of an assignment, or a piece of syntax, has no value of its own."""
        if isinstance(node, list):
            return _spliced([self._parts(each, scope) for each in node])
        is_target = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and not isinstance(node, ast.Name)
        is_syntax = isinstance(node, ast.Starred | ast.Slice | ast.JoinedStr | ast.FormattedValue)
        if isinstance(node, ast.JoinedStr):
            pieces = [each if isinstance(each, ast.Constant) else self._parts(each, scope) for each in node.values]
            return scope.known(node) or ast.JoinedStr(pieces)
        if isinstance(node, ast.expr) and not is_target and not is_syntax:
            return self.expression(node, scope)
        return self._parts_of(node, scope)

    def _in_place(self, node: ast.expr, scope: Scope) -> ast.expr:
        """For code that runs later, often, or never, so that no statement of it can go before."""
        with self._writing_to([]) as before:
            value = self.expression(node, scope)
        if any(not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)) for each in before):
            raise NoShortScript("a function of several statements is called inside an expression")
        return value

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, outer: Scope
    ) -> ast.expr:
        first, scope = node.generators[0], outer.inner()
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        is_simple = len(node.generators) == 1 and not first.ifs and isinstance(node, ast.ListComp | ast.DictComp)
        if is_simple and (items := self._unrolled(first.iter, outer)) is not None:
            rows = []
            for item in items:
                self._assign(first.target, Known(item), scope)
                rows.append([self.expression(each, scope) for each in results])
            keys, values = [row[0] for row in rows], [row[-1] for row in rows]
            return ast.Dict([*keys], values) if isinstance(node, ast.DictComp) else ast.List(values, ast.Load())
        loops = []
        for loop in node.generators:
            iterable = self.expression(loop.iter, outer) if loop is first else self._in_place(loop.iter, scope)
            scope.names |= {name: self._variable(name) for name in sorted(bound_by([loop.target]))}
            conditions = [self._in_place(each, scope) for each in loop.ifs]
            loops.append(ast.comprehension(self._parts(loop.target, scope), iterable, conditions, 0))
        kind: Callable[..., ast.expr] = type(node)
        return kind(*(self._in_place(each, scope) for each in results), loops)

    def _call(self, call: ast.Call) -> ast.expr:
        match call.func:
            case Known(value=Function() as function):
                return self._inlined(function, call)
            case ast.Attribute(value=Known(value=PlainCell()), attr=method):
                return self.cell.call(method, call.args, call.keywords)
            case Known(value=Harness(name="given")):
                return Known(not (isinstance(call.args[0], Known) and call.args[0].value is None))
            case Known(value=Harness(name="threads")):
                self._write(ast.Expr(ast.Call(parsed("torch.set_num_threads"), call.args, [])))
                return Known(None)
            case Known(value=Harness(name=name)) if name in _COMPARISONS:
                return self._compare(call, _COMPARISONS[name])
            case Known(value=Harness(name=name)):
                builder = self.builders.scope[name.removeprefix("on_").replace(".", "_")]
                if not isinstance(builder, Known) or not isinstance(builder.value, Function):
                    raise NoShortScript(f"{name} has no plain version")
                return self._inlined(builder.value, call)
        return call

    def _inlined(self, function: Function, call: ast.Call) -> ast.expr:
        scope = function.scope.inner()
        is_one_line = len(function.body) == 1 and isinstance(function.body[0], ast.Return)
        read = [each.id for node in function.body for each in ast.walk(node) if isinstance(each, ast.Name)]
        for name, value in function.parameters(call, lambda node: self.expression(node, function.scope)).items():
            if _are_plain([value]) or (is_one_line and read.count(name) == 1):
                scope.names[name] = value
            else:
                self._assign(ast.Name(name, ast.Store()), value, scope)
        return self.statements(function.body, scope) or Known(None)

    def _compare(self, call: ast.Call, place_of_what: int) -> ast.expr:
        if self.block is not self.top:
            raise NoShortScript("it compares inside a block")
        if self.comparisons_left:
            self.comparisons_left -= 1
            if not isinstance(call.args[0], ast.ListComp):
                self._for_its_effect(call.args[0])
            return Known(None)
        for name, value in zip(("got", "expected"), call.args, strict=False):
            self._write(ast.Assign([ast.Name(name, ast.Store())], value, lineno=0))
        what = [*call.args[place_of_what:], *(each.value for each in call.keywords if each.arg == "what")]
        raise _Reached(what[0].value if what and isinstance(what[0], Known) else "the result")


def _with_children(node: Any, change: Any) -> Any:
    if isinstance(node, list):
        return [change(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    changed = copy.copy(node)
    for name, value in ast.iter_fields(node):
        setattr(changed, name, change(value))
    return changed


def _with_parameters(function: ast.FunctionDef | ast.Lambda, outer: Scope) -> Scope:
    names = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    return Scope(outer.module, outer, {name: ast.Name(name, ast.Load()) for name in names})


def _elements(value: ast.expr) -> list[ast.expr] | None:
    if isinstance(value, Known) and isinstance(value.value, list | tuple | range):
        return [*map(Known, value.value)]
    is_display = isinstance(value, ast.Tuple | ast.List) and not any(isinstance(e, ast.Starred) for e in value.elts)
    return value.elts if is_display else None  # type: ignore[attr-defined]


def _spliced(nodes: list[Any]) -> list[Any]:
    """`*[a, b]` as `a, b`, and `**{"a": b}` as `a=b`."""
    found: list[Any] = []
    for node in nodes:
        match node:
            case ast.Starred(value=value) if (parts := _elements(value)) is not None:
                found += parts
            case ast.keyword(arg=None, value=ast.Dict() as entries) if all(isinstance(k, Known) for k in entries.keys):
                found += map(ast.keyword, (key.value for key in entries.keys), entries.values)  # type: ignore[union-attr]
            case _:
                found.append(node)
    return found


def _are_plain(values: Sequence[ast.expr]) -> bool:
    """Whether it makes no difference how often they are evaluated."""
    kinds = (Known, ast.Name, ast.Attribute, ast.Tuple, ast.expr_context)
    return all(
        isinstance(each, kinds) or (isinstance(each, ast.Dict) and not each.keys)
        for value in values
        for each in ast.walk(value)
    )


def _jumps(loop: ast.For) -> bool:
    return any(isinstance(node, ast.Break | ast.Continue) for node in ast.walk(loop))


def _mutated(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)) if method in _MUTATORS:
                yield name
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store() | ast.Del()):
                yield name

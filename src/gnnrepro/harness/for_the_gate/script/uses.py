"""What the script really calls in the libraries, and who draws random numbers, seen through Python's profiler."""

from __future__ import annotations

import dis
import inspect
import re
import sys
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any, Iterator, Mapping, NamedTuple

from gnnrepro.harness.for_the_gate.script.chance import Chance
from gnnrepro.harness.for_the_gate.script.places import Places
from gnnrepro.model.script_runs import LIBRARIES, UNSEEN, Log, Use

# The attribute in which a layer keeps its constructor's arguments, so that a deep copy has them too.
BUILT_WITH = "_gnnrepro_built_with"
_ON_GRAPHS = (
    "dgl",
    "torch_geometric",
    "torch_sparse",
    "torch_scatter",
    "torch_cluster",
    "torch_spline_conv",
    "pyg_lib",
)
# Watching slows plain Python severalfold, so a long loop is watched only at its start.
_CALLS_AT_A_STRETCH = 300_000
_TORCH_DRAWS = {
    **dict.fromkeys(["rand", "rand_like", "uniform_"], "rand"),
    **dict.fromkeys(["randn", "randn_like", "normal", "normal_"], "randn"),
    **dict.fromkeys(["randint", "randint_like", "random_"], "randint"),
    **dict.fromkeys(["bernoulli", "bernoulli_"], "bernoulli"),
    **dict.fromkeys(["dropout", "dropout_", "feature_dropout", "alpha_dropout", "feature_alpha_dropout"], "dropout"),
    **{name: name for name in ("randperm", "multinomial")},
    # These have no probe, so they are doubted whenever torch changes.
    **dict.fromkeys(["poisson", "binomial", "exponential_", "geometric_", "cauchy_", "log_normal_"], "torch"),
    **dict.fromkeys(["rrelu", "_standard_gamma", "_sample_dirichlet", "scaled_dot_product_attention"], "torch"),
}
_DRAWS = re.compile(
    r"rand(n|int|perm)?(_like)?|bernoulli_?|multinomial|random_?|choice|shuffle|permutation|(normal|uniform)_"
    r"|(\w+_)?sample(_\w+)?|\w*random_walk|fps|graclus|_CAPI\w*(Sampl|Random|Choice|Metis)\w*"
)


class _Function(NamedTuple):
    code: CodeType  # Held, so that no other takes its id.
    library: str  # Empty for any other code.
    draws: bool
    is_users: bool


class Uses:
    def __init__(self, places: Places, chance: Chance, log: Log) -> None:
        self.places, self.chance, self.log = places, chance, log
        self.functions: dict[int, _Function] = {}  # By id, since code is slow to hash.
        self.seen: set[object] = set()
        self.left = 0

    def watch(self) -> None:
        self.left = sys.maxsize if self.chance.takes_other_seeds else _CALLS_AT_A_STRETCH
        sys.setprofile(self._heard)

    def stop(self) -> None:
        sys.setprofile(None)

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = sys.getprofile()
        if before:
            sys.setprofile(None)
        try:
            yield
        finally:
            if before:
                sys.setprofile(before)

    def note_layer(self, layer: Any, caller: FrameType, arguments: Mapping[str, Any]) -> None:
        """The profiler sees only torch's own code between the user's line and `forward`."""
        name = full_name(type(layer))
        if self.places.name_of(caller.f_code.co_filename) and name.startswith(LIBRARIES) and self._is_new(name, caller):
            self._note(f"{name}.__call__", caller, dict(arguments), layer)

    def _note(self, name: str, caller: FrameType, arguments: dict[str, Any], made: Any = None) -> None:
        classes = [] if made is None else [full_name(cls) for cls in type(made).__mro__[:-1]]
        is_in_a_model = self.chance.stretch.startswith("call")
        self.log.uses.append(Use(name, self.places.of(caller), arguments, _discards(caller), classes, is_in_a_model))

    def _heard(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            known = self.functions.get(id(frame.f_code)) or self._meet(frame)
            if known.draws:
                self.chance.draws(known.library)
            if known.library:
                self._note_call(frame, known.library)
        elif event == "c_call":
            name, known = function.__name__, self.functions.get(id(frame.f_code)) or self._meet(frame)
            if name in _TORCH_DRAWS:
                if known.is_users and self.chance.stretch.startswith("model") and _self_of(frame) is None:
                    self.chance.begin("data")  # Which must not depend on how many weights a release has drawn.
                self.chance.draws(_TORCH_DRAWS[name])
            elif name == "manual_seed" and hasattr(function.__self__, "initial_seed"):
                self.chance.seeded(function.__self__)
            elif name == "start_new_thread":
                self.chance.draws(UNSEEN)
            if known.is_users and self._is_new(name, frame):
                self._note_compiled(frame, function)
        else:
            self.left -= 1
            if self.left < 0:
                self.stop()

    def _meet(self, frame: FrameType) -> _Function:
        code = frame.f_code
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_named = not code.co_name.startswith("<") and bool(code.co_flags & inspect.CO_NEWLOCALS)
        on_graphs = package in _ON_GRAPHS
        # A dataset's `shuffle` is a bare `randperm` in every release.
        draws = on_graphs and code.co_name != "shuffle" and any(map(_DRAWS.fullmatch, code.co_names))
        library = package if draws or (is_named and (on_graphs or package == "torch")) else ""
        self.functions[id(code)] = _Function(code, library, draws, bool(self.places.name_of(code.co_filename)))
        if on_graphs and is_named:
            self.log.reached.append(_name_of(frame))
        return self.functions[id(code)]

    def _note_call(self, frame: FrameType, library: str) -> None:
        code, caller = frame.f_code, frame.f_back
        if code.co_name == "__init__":
            made = _self_of(frame)
            if "torch.nn.modules.module.Module" in map(full_name, type(made).__mro__):
                vars(made).setdefault(BUILT_WITH, _arguments_of(frame))
        # A decorator's wrapper stands between the user's line and the function.
        while caller and caller.f_code.co_flags & inspect.CO_VARARGS and caller.f_code.co_freevars:
            if self.places.name_of(caller.f_code.co_filename):
                break
            caller = caller.f_back
        if caller and self.places.name_of(caller.f_code.co_filename) and self._is_new(id(code), caller):
            name, made = _name_of(frame), _self_of(frame)
            owner = "" if made is None else full_name(type(made))
            if code.co_name in ("__init__", "__call__") and owner.partition(".")[0] == library:
                name = owner + ".__call__" * (code.co_name == "__call__")
            elif code.co_name == "__init__":
                name = name.rpartition(".")[0]
            is_plumbing = library == "torch" and "._" in name  # Such as `Module.__getattr__`.
            if name and not is_plumbing and not code.co_name.startswith("<"):
                self._note(name, caller, _arguments_of(frame), made)

    def _note_compiled(self, frame: FrameType, function: Any) -> None:
        torch, name = self.chance.torch, function.__name__
        if torch is None:
            return
        homes = (torch, torch.nn.functional, torch.sparse, getattr(torch, "linalg", None))
        found = [home.__name__ for home in homes if home and vars(home).get(name) is function]
        for home in ["torch.Tensor"] if issubclass(type(function.__self__), torch.Tensor) else found[:1]:
            self._note(f"{home}.{name}", frame, {})

    def _is_new(self, callee: object, caller: FrameType) -> bool:
        key, count = (callee, caller.f_code.co_filename, caller.f_lineno, caller.f_lasti), len(self.seen)
        self.seen.add(key)
        return len(self.seen) > count


def full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def as_literal(value: Any, depth: int = 2) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value[:200] if isinstance(value, str) else value
    if type(value) in (list, tuple) and depth and len(value) <= 16:
        return [as_literal(each, depth - 1) for each in value]
    return {"name": str(value)} if full_name(type(value)) == "torch.dtype" else {"type": type(value).__name__}


def _self_of(frame: FrameType) -> Any:
    code = frame.f_code
    return frame.f_locals.get("self") if code.co_argcount and code.co_varnames[0] == "self" else None


def _name_of(frame: FrameType) -> str:
    """Where it is defined. A wrapper has no name of its own."""
    code, module = frame.f_code, frame.f_globals["__name__"]
    for cls in type(_self_of(frame)).__mro__:
        member = vars(cls).get(code.co_name)
        function = getattr(member, "fget", member)
        if inspect.isfunction(function) and getattr(inspect.unwrap(function), "__code__", None) is code:
            return f"{full_name(cls)}.{code.co_name}"
    if code.co_name in frame.f_globals:
        return f"{module}.{code.co_name}"
    owners = [
        cls for cls in list(frame.f_globals.values()) if issubclass(type(cls), type) and code.co_name in vars(cls)
    ]
    return next((f"{full_name(cls)}.{code.co_name}" for cls in owners if cls.__module__ == module), "")


def _arguments_of(frame: FrameType) -> dict[str, Any]:
    names, _, keywords, values = inspect.getargvalues(frame)
    rest = values.get(keywords or "")
    given = {**(rest if isinstance(rest, dict) else {}), **{name: values.get(name) for name in names if name != "self"}}
    return {str(name): as_literal(value) for name, value in given.items()}


def _discards(caller: FrameType) -> bool:
    following = (dis.opname[code] for code in caller.f_code.co_code[caller.f_lasti + 2 :: 2])
    return next((name for name in following if name not in ("CACHE", "CALL")), "") == "POP_TOP"

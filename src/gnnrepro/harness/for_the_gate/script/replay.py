"""One call of a model, forward and backward, made beside the script's own call and leaving no trace on it.

Each submodule that the user's code calls is fed the baseline's inputs and gradients, so what differs there began there.
"""

from __future__ import annotations

import inspect
import math
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any, Callable, Iterator, Mapping, Sequence

import torch

from gnnrepro.harness.for_the_gate.script import arrays
from gnnrepro.harness.for_the_gate.script.containers import is_dense
from gnnrepro.harness.for_the_gate.script.ledger import Feed, Ledger
from gnnrepro.harness.for_the_gate.script.models import classes_of, is_container
from gnnrepro.harness.for_the_gate.script.places import Places
from gnnrepro.harness.for_the_gate.script.uses import BUILT_WITH, Uses, as_literal
from gnnrepro.model import script_runs as kinds
from gnnrepro.model.script_runs import MOST_BYTES_OF_A_TENSOR, Call, Difference

_GRADIENT_OF = {kinds.INPUT: kinds.INPUT_GRADIENT, kinds.OUTPUT: kinds.OUTPUT_GRADIENT}
# A layer may call one submodule for each edge, or in each round of a solver.
_CALLS_OF_A_SUBMODULE = 64


class Replay:
    def __init__(
        self, key: str, when: str, ledger: Ledger, places: Places, uses: Uses, call: Callable[..., Any]
    ) -> None:
        self.key, self.when, self.ledger, self.places, self.uses, self.plain_call = (
            key,
            when,
            ledger,
            places,
            uses,
            call,
        )
        self.paths: dict[int, str] = {}
        self.open: list[tuple[str, Any]] = []
        self.counts: Counter[str] = Counter()
        self.leaves: list[Any] = []
        self.ends: list[Any] = []  # The model's outputs.
        self.awaited: list[Any] = []  # Tensors that had a gradient on the baseline.
        self.is_backward = False

    def name(self, module: Any, path: str, on_the_baseline: Callable[[str], str]) -> None:
        parts = [*module.named_modules(), *module.named_parameters()]
        self.paths = {id(part): on_the_baseline(f"{path}.{name}".rstrip(".")) for name, part in parts}

    def call(self, module: Any, args: Sequence[Any], kwargs: Mapping[str, Any], caller: FrameType) -> Any:
        path = self.paths.get(id(module), "")
        self.counts[path] += 1
        if not path or self.is_backward or self.counts[path] > _CALLS_OF_A_SUBMODULE:
            return self.plain_call(module, *args, **kwargs)
        with self.uses.paused():
            key = f"{self.key}/{path}@{self.counts[path]}" if self.open else self.key
            call = self._note(key, path, module, args, kwargs, caller)
            feed = Feed.IF_CLOSE if call.is_inner else Feed.RECORDED
            # A release may rename a parameter, which the user's call outlives, or pass its own by keyword.
            known = self.ledger.entries.setdefault(f"{key}|parameters", [*call.called_with])
            names = [*(call.called_with or known)][: len(args)] if call.is_inner else []
            names += [f"#{place}" for place in range(len(names), len(args))]
            given = self._hold(key, kinds.INPUT, {**dict(zip(names, args)), **kwargs}, feed if self.open else Feed.COPY)
            args = [given.pop(name) for name in names]
            kwargs = {name: value for name, value in given.items() if name in kwargs}
        self.open.append((key, module))
        try:
            output = self.plain_call(module, *args, **kwargs)
        finally:
            self.open.pop()
        with self.uses.paused():
            self._hold_statistics(key, path, module)
            return self._hold(key, kinds.OUTPUT, output, feed)

    def _hold_statistics(self, key: str, path: str, module: Any) -> None:
        """Training updates them, and the next call is given the baseline's. They count as the user's layer's output."""
        calls = self.ledger.log.calls
        while calls[key].is_inner:
            key = calls[key].parent
        for name, buffer in module._buffers.items() if module.training else ():
            if name.startswith("running_") and is_dense(buffer):
                self.ledger.hold(key, kinds.OUTPUT, buffer, field=f"{path}.{name}"[len(calls[key].path) + 1 :])

    def backward(self, module: Any) -> None:
        weights = {self.paths[id(each)]: each for each in module.parameters() if is_dense(each) and each.requires_grad}
        if not self.ends:
            return
        seeds = [*map(_cotangent, self.ends), *map(torch.zeros_like, self.awaited)]
        self.is_backward = True
        with _without_autocast():
            gradients = _gradients([*self.ends, *self.awaited], seeds, [*weights.values(), *self.leaves])
        for (name, weight), gradient in zip(weights.items(), gradients):
            self.ledger.hold(self.key, kinds.WEIGHT_GRADIENT, dense(gradient, weight), field=name)

    def release(self) -> None:
        """The tensors' hooks lead back here, in a cycle that the collector cannot see."""
        self.leaves, self.ends, self.awaited = [], [], []

    def _note(
        self, key: str, path: str, module: Any, args: Sequence[Any], kwargs: Mapping[str, Any], caller: FrameType
    ) -> Call:
        parent, holder = self.open[-1] if self.open else ("", None)
        is_open = bool(self.places.name_of(caller.f_code.co_filename)) or is_container(holder)
        is_inner = bool(parent) and (self.ledger.log.calls[parent].is_inner or not is_open)
        arguments = _arguments_of(module, args, kwargs)
        self.uses.note_layer(module, caller, arguments)
        built_with = vars(module).get(BUILT_WITH, {})
        call = Call(
            path, classes_of(module), parent, is_inner, self.places.of(caller), self.when, built_with, arguments
        )
        self.ledger.log.calls[key] = call
        return call

    def _hold(self, key: str, kind: str, value: Any, feed: Feed) -> Any:
        return self.ledger.hold(key, kind, value, feed, partial(self._tap, key, kind, feed))

    def _tap(self, key: str, kind: str, feed: Feed, field: str, own: Any, fed: Any, needs_gradient: bool) -> Any:
        """A tensor with the values of `fed`, through which the gradient is compared on its way back to `own`."""
        is_linked = is_dense(own) and own.requires_grad and (own.shape, own.dtype) == (fed.shape, fed.dtype)
        if needs_gradient and is_dense(own) and not own.requires_grad and feed is not Feed.COPY:
            self.ledger.log.differences.append(
                Difference(key, kinds.CUTS[kind], field, math.inf, 0, "takes none", False)
            )
        if not torch.is_grad_enabled() or not (is_linked or (needs_gradient and feed is not Feed.IF_CLOSE)):
            return fed
        if not is_linked:
            self.leaves.append(fed.detach().requires_grad_())
        tapped = own if is_linked else self.leaves[-1]
        if arrays.bytes_of(fed) > MOST_BYTES_OF_A_TENSOR:
            if key == self.key and kind == kinds.OUTPUT:
                self.ledger.log.note(f"Gradients from an output of {self.ledger.log.calls[key].path}: it is too large")
            return tapped
        tapped = with_values(tapped, fed)
        tapped.register_hook(partial(self._gradient, key, _GRADIENT_OF[kind], feed, field))
        if kind == kinds.OUTPUT and key == self.key:
            self.ends.append(tapped)
        elif feed is not Feed.IF_CLOSE and self.ledger.has(key, _GRADIENT_OF[kind], field):
            self.awaited.append(tapped)  # So that a gradient which is cut off shows, as zeros.
        return tapped

    def _gradient(self, key: str, kind: str, feed: Feed, field: str, gradient: Any) -> Any:
        if not self.is_backward or not is_dense(gradient):  # The model may take gradients of its own, such as forces.
            return None
        return self.ledger.hold(key, kind, gradient, feed, lambda _, own, fed, needs: fed.to(own.dtype), field)


def with_values(own: Any, values: Any) -> Any:
    tapped = own.clone()
    if values is not own:
        tapped.data.copy_(values.detach())
    return tapped


def dense(gradient: Any, weight: Any) -> Any:
    if gradient is None:
        return weight.new_zeros(()).expand(weight.shape)
    is_small = gradient.is_sparse and arrays.bytes_of(weight) <= MOST_BYTES_OF_A_TENSOR
    return gradient.to_dense() if is_small else gradient.coalesce() if gradient.is_sparse else gradient


@contextmanager
def leaving_no_trace(module: Any) -> Iterator[None]:
    """Caches and running statistics are put back."""
    parts = [part for part in module.modules() if not isinstance(part, torch.jit.ScriptModule)]
    tables = [(table, dict(table)) for part in parts for table in (vars(part), part._buffers)]
    tables += [(held, held.copy()) for part in parts for held in vars(part).values() if type(held) in (list, dict)]
    buffers = [each for each in module.buffers() if is_dense(each) and arrays.bytes_of(each) <= MOST_BYTES_OF_A_TENSOR]
    values = [each.detach().clone() for each in buffers]
    try:
        yield
    finally:
        for table, before in tables:
            table.clear()
            (table.extend if isinstance(table, list) else table.update)(before)
        for buffer, before in zip(buffers, values):
            if buffer.shape == before.shape and not torch.equal(buffer, before):
                buffer.data.copy_(before)


def _arguments_of(module: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """In the order of the signature, with its defaults."""
    with suppress(TypeError, ValueError, AttributeError):
        signature = inspect.signature(module.forward)
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if all(each.kind != each.VAR_POSITIONAL for each in signature.parameters.values()):
            return {name: as_literal(value) for name, value in {**bound.arguments, **kwargs}.items()}
    return {}


def _cotangent(output: Any) -> Any:
    """Uneven, since a softmax or a norm cancels an even one."""
    places = torch.arange(output.numel(), device="cpu").remainder_(9973)
    values = (places * places).remainder_(9973).float().div_(9973).sub_(0.4)
    return values.reshape(output.shape).to(output.device, output.dtype)


def _gradients(outputs: list[Any], seeds: list[Any], leaves: list[Any]) -> Sequence[Any]:
    # The graph is retained, since a model's state may lead into that of the script's last call.
    try:
        return list(torch.autograd.grad(outputs, leaves, seeds, retain_graph=True, allow_unused=True)) if leaves else []
    except RuntimeError as error:
        if "checkpoint" not in str(error).lower():
            raise
    before = [leaf.grad for leaf in leaves]
    try:
        for leaf in leaves:
            leaf.grad = None
        torch.autograd.backward(outputs, seeds, retain_graph=True)
        return [leaf.grad for leaf in leaves]
    finally:
        for leaf, gradient in zip(leaves, before):
            leaf.grad = gradient


def _without_autocast() -> ExitStack:
    stack = ExitStack()
    for device in ["cpu", *(["cuda"] if torch.cuda._initialized else [])] if hasattr(torch, "autocast") else ():
        stack.enter_context(torch.autocast(device, enabled=False))
    return stack

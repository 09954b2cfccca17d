"""What happens when the script calls a model: weights are shared, the call is replayed, and then made for real."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any, Callable

import torch

from gnnrepro.harness.for_the_gate.script import arrays
from gnnrepro.harness.for_the_gate.script.chance import Chance
from gnnrepro.harness.for_the_gate.script.containers import is_dense, is_lazy, open_up
from gnnrepro.harness.for_the_gate.script.dropout import steady_dropout
from gnnrepro.harness.for_the_gate.script.ledger import Feed, Ledger, first_line
from gnnrepro.harness.for_the_gate.script.models import Home
from gnnrepro.harness.for_the_gate.script.places import Places
from gnnrepro.harness.for_the_gate.script.replay import Replay, leaving_no_trace, with_values
from gnnrepro.harness.for_the_gate.script.uses import Uses
from gnnrepro.harness.for_the_gate.script.weights import Weights
from gnnrepro.harness.tf32 import without_tf32
from gnnrepro.model import script_runs as kinds
from gnnrepro.model.script_runs import UNSEEN

_BACKWARD = (kinds.INPUT_GRADIENT, kinds.OUTPUT_GRADIENT, kinds.WEIGHT_GRADIENT)
_PRECISIONS = {"float16": "fp16", "bfloat16": "bf16"}


class Examiner:
    def __init__(self, ledger: Ledger, places: Places, chance: Chance, uses: Uses, call: Callable[..., Any]) -> None:
        self.ledger, self.log, self.places, self.chance, self.uses = ledger, ledger.log, places, chance, uses
        self.plain_call = call
        self.weights = Weights(ledger)
        self.replay: Replay | None = None
        self.differentiated: set[int] = set()  # The weights whose gradients a replay has covered.
        self.strayed: set[int] = set()  # Modules that have cached something of an input which was not the baseline's.

    def examine(self, key: str, when: str, module: Any, home: Home, args: Any, kwargs: Any, caller: FrameType) -> Any:
        self.uses.stop()
        start = len(self.log.differences)
        self._note_arithmetic(module, args)
        with steady_dropout(module.modules()), without_tf32(self.log.cell.partition("-")[0]):
            if any(map(is_lazy, module.parameters())):
                self._materialise(module, args, kwargs)
            self.chance.begin(f"call {key}")
            try:
                self._replay_until_renamed(key, when, module, home, args, kwargs, caller)
            except Exception as error:  # If the fault is the model's, the script's own call raises it too.
                self._withdraw(key, start, f"{home.path}: it could not be replayed ({first_line(error)})")
            is_alike = not any(each.error > each.floor for each in self._since(start, key, kinds.INPUT))
            caches = {id(part): dict(vars(part)) for part in module.modules()}
            self._start_drawing(module)
            output = self.plain_call(module, *args, **kwargs)
        self.uses.stop()
        if not is_alike:
            self.strayed |= {id(part) for part in module.modules() if _has_cached(part, caches.get(id(part), {}))}
        if key in self.log.calls:
            output = self._hold_result(key, output, is_alike)
        self.chance.begin(f"after {key}")
        self.uses.watch()
        return output

    def _materialise(self, module: Any, args: Any, kwargs: Any) -> None:
        """A lazy layer takes its shapes from its first call, which may also change what it is given."""
        with suppress(Exception), torch.no_grad():
            self.plain_call(module, *map(_copied, args), **{name: _copied(each) for name, each in kwargs.items()})

    def _replay_until_renamed(
        self, key: str, when: str, module: Any, home: Home, args: Any, kwargs: Any, caller: FrameType
    ) -> None:
        start = len(self.log.differences)
        while True:
            if not self.weights.share_state(key, home):
                return self.log.note(f"{home.path}, once its weights differ: they are too large for the recording")
            self.replay = Replay(key, when, self.ledger, self.places, self.uses, self.plain_call)
            try:
                with leaving_no_trace(module):
                    self._replay(self.replay, module, home.path, args, kwargs, caller)
            finally:
                self.replay.release()
                self.replay = None
                self.uses.stop()
            outputs = [each for each in self.log.differences[start:] if each.kind == kinds.OUTPUT]
            calls = [self.log.calls[each.call] for each in outputs if each.error > each.floor]
            if not self.weights.guess_again({call.path for call in calls if not call.is_inner}):
                return None
            del self.log.differences[start:]

    def _replay(self, replay: Replay, module: Any, path: str, args: Any, kwargs: Any, caller: FrameType) -> None:
        start, unfed = len(self.log.differences), self.ledger.unfed
        replay.name(module, path, self.weights.path_on_the_baseline)
        self._start_drawing(module)
        replay.call(module, args, kwargs, caller)
        self.uses.stop()
        middle = len(self.log.differences)
        try:
            replay.backward(module)
            self.differentiated |= set(map(id, module.parameters())) if replay.ends else set()
        except Exception as error:
            del self.log.differences[middle:]
            self.log.note(f"The gradients of {path}: they could not be replayed ({first_line(error)})")
        is_unfair = self.ledger.unfed > unfed or not self.strayed.isdisjoint(map(id, module.modules()))
        if is_unfair and self.ledger.differs_since(start, kinds.OUTPUT, *_BACKWARD):
            why = "its inputs differ, and the baseline's could not be fed to it"
            self._withdraw(replay.key, start, f"{path}, in {replay.when}: {why}")

    def _withdraw(self, key: str, start: int, why: str) -> None:
        """Only what was found about the inputs stands: those of the model, and the first that differ within it."""
        inputs = [each for each in self.log.differences[start:] if each.kind == kinds.INPUT and each.error > each.floor]
        self.log.differences[start:] = [each for each in inputs if each.call == inputs[0].call]
        for call in [call for call in self.log.compared if call == key or call.startswith(f"{key}/")]:
            self.log.compared[call] = [kinds.INPUT]
        self.log.note(why)

    def _start_drawing(self, module: Any) -> None:
        self.chance.seed_again()
        if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
            self.chance.draws(UNSEEN)
        self.uses.watch()

    def _hold_result(self, key: str, output: Any, is_alike: bool) -> Any:
        """The script goes on with the baseline's numbers, so that its loss can be compared."""
        if not is_alike:
            return self.ledger.hold(key, kinds.RESULT, output)
        return self.ledger.hold(key, kinds.RESULT, output, Feed.IF_CLOSE, partial(self._tap, key))

    def _tap(self, key: str, field: str, own: Any, fed: Any, _: bool) -> Any:
        if not own.requires_grad or own.is_leaf:
            return own
        tapped = own if own is fed else with_values(own, fed)
        seen: list[bool] = []

        def compare(gradient: Any) -> None:
            if is_dense(gradient) and not seen:
                seen.append(True)
                with self.uses.paused():
                    self.ledger.hold(key, kinds.LOSS_GRADIENT, gradient, field=field)

        tapped.register_hook(compare)
        return tapped

    def _since(self, start: int, key: str, kind: str) -> list[Any]:
        return [each for each in self.log.differences[start:] if each.call == key and each.kind == kind]

    def _note_arithmetic(self, module: Any, args: Any) -> None:
        tensors = [each for each in (*module.parameters(), *args) if is_dense(each) and each.is_floating_point()]
        self.ledger.device = tensors[0].device if tensors else self.ledger.device
        dtypes = {arrays.dtype_of(each) for each in tensors}
        on_gpu = str(self.ledger.device).startswith("cuda")
        precision = next((_PRECISIONS[dtype] for dtype in _PRECISIONS if dtype in dtypes), "fp32")
        if _is_autocast():
            precision = "amp"
            dtypes.add("bfloat16")
        self.ledger.floor = max(
            [self.ledger.floor, *(arrays.FLOORS[dtype] for dtype in _PRECISIONS if dtype in dtypes)]
        )
        if tensors and (on_gpu or precision != "fp32"):
            self.log.cell = f"{'cuda' if on_gpu else 'cpu'}-{precision}-{self.log.cell.rpartition('-')[2]}"


def _is_autocast() -> bool:
    try:
        return any(map(torch.is_autocast_enabled, ("cpu", "cuda")))
    except TypeError:  # Before torch 2.4.
        return bool(torch.is_autocast_enabled() or getattr(torch, "is_autocast_cpu_enabled", bool)())


def _copied(value: Any) -> Any:
    opened = open_up(value)
    return opened.remake({label: _copied(part) for label, part in opened.parts.items()}) if opened else value


def _has_cached(module: Any, before: dict[str, Any]) -> bool:
    return any(value is not None and value is not before.get(name) for name, value in vars(module).items())

"""The hooks in torch through which a script's calls, losses, steps and loaders are seen."""

from __future__ import annotations

import functools
import gc
import os
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from itertools import islice
from types import FrameType
from typing import Any, Callable, Iterator

import torch
import torch.utils.data

from gnnrepro.harness.for_the_gate.script.chance import Chance
from gnnrepro.harness.for_the_gate.script.containers import is_dense
from gnnrepro.harness.for_the_gate.script.dropout import steady_dropout
from gnnrepro.harness.for_the_gate.script.examination import Examiner
from gnnrepro.harness.for_the_gate.script.ledger import Ledger
from gnnrepro.harness.for_the_gate.script.models import Models
from gnnrepro.harness.for_the_gate.script.places import Places
from gnnrepro.harness.for_the_gate.script.replay import dense
from gnnrepro.harness.for_the_gate.script.uses import Uses
from gnnrepro.model import script_runs as kinds
from gnnrepro.model.script_runs import STEPS, UNSEEN, Call, Job, Log

# How long to wait for an optimiser that has not stepped, or for a model that has not been called.
_MOST_STEPS, _MOST_IDLE_CALLS, _MOST_IDLE_CALLS_BEFORE_A_STEP = 12, 30, 2000
_MOST_EXAMINED, _MOST_LOADERS = 200, 12


class Session:
    def __init__(
        self, job: Job, log: Log, places: Places, chance: Chance, uses: Uses, stop: Callable[[], None]
    ) -> None:
        self.log, self.places, self.chance, self.uses, self.stop = log, places, chance, uses, stop
        self.ledger, self.models, self.process = Ledger(job, log), Models(), os.getpid()
        self.plain_call = torch.nn.Module.__call__
        self.examiner = Examiner(self.ledger, places, chance, uses, self.plain_call)
        self.busy: int | None = None  # The thread that is within a model or a backward pass.
        self.counts: Counter[str] = Counter()
        self.steps: dict[int, int] = {}  # By optimiser.
        self.stepping: set[int] = set()
        self.called: set[int] = set()  # Models that have weights.
        self.idle_calls = 0

    def install(self) -> None:
        def call(module: Any, *args: Any, **kwargs: Any) -> Any:
            return self._call(module, args, kwargs, sys._getframe(1))

        torch.nn.Module.__call__ = call
        _around(torch.nn.Module, "__init__", self._building)
        _around(torch.optim.Optimizer, "__init__", self._making_an_optimiser)
        _around(torch.autograd, "backward", self._backward)
        _around(torch.utils.data.DataLoader, "__iter__", self._loading)
        if hasattr(torch, "compile"):
            torch.compile = self._uncompiled

    def finish(self) -> None:
        self.process = 0  # The hooks now let everything pass.
        if self.steps and not self.log.steps:
            self.log.note("Training: the script made no optimiser step before it ended or was stopped")
        uncalled = self._uncalled_models()
        if uncalled:
            self.log.note(f"{', '.join(uncalled)}: not called before the script ended or was stopped")
        self.log.moved = list(self.examiner.weights.moved.values())
        self.ledger.close()

    def _is_ours(self) -> bool:
        return self.busy is None and os.getpid() == self.process

    @contextmanager
    def _occupied(self) -> Iterator[None]:
        self.busy = threading.get_ident()
        try:
            yield
        finally:
            self.busy = None

    def _call(self, module: Any, args: Any, kwargs: Any, caller: FrameType) -> Any:
        if self.examiner.replay and self.busy == threading.get_ident():
            return self.examiner.replay.call(module, args, kwargs, caller)
        if not self._is_ours() or torch._C._get_tracing_state():
            return self.plain_call(module, *args, **kwargs)
        with self._occupied():
            with self.uses.paused():
                home = self.models.home_of(module)
                key = self._key_of(module, home.path)
                self.called.update(id(home.model) for _ in islice(home.model.parameters(), 1))
            if key:
                self.idle_calls = 0
                when = f"{'training' if module.training else 'evaluation'}, {_after(self.log.steps)}"
                return self.examiner.examine(key, when, module, home, args, kwargs, caller)
            self.idle_calls += 1
            if self._has_waited_enough():
                self.stop()
            with steady_dropout(module.modules()):
                return self.plain_call(module, *args, **kwargs)

    def _key_of(self, module: Any, path: str) -> str:
        """Nothing for a call that is not examined. A step may call a model several times, as on two graphs."""
        if any(cls.__module__.startswith("torchmetrics") for cls in type(module).__mro__):
            return ""
        mode = f"{path} {'train' if module.training else 'eval'}{'' if torch.is_grad_enabled() else ' no_grad'}"
        in_step = f"{mode} {self.log.steps}"
        self.counts[in_step] += 1
        if self.counts[in_step] > STEPS or self.counts[mode] >= 2 * STEPS:
            return ""
        self.counts[mode] += 1
        self.counts["examined"] += 1
        key = f"{in_step}.{self.counts[in_step]}"
        if self.ledger.job.replays:
            return key if self.ledger.has(key, kinds.INPUT) else ""
        if self.ledger.store.is_full or self.counts["examined"] > _MOST_EXAMINED:
            self.log.note("Later calls: the recording was full")
            return ""
        return key

    def _has_waited_enough(self) -> bool:
        if self.idle_calls == 1 and not self.steps:
            self.counts["may train"] = self.places.mention(rb"optim\b|[oO]ptimi[sz]er|\.fit\(")
        if self.steps or self.counts["may train"] or not self.called:
            return self.idle_calls > _MOST_IDLE_CALLS_BEFORE_A_STEP
        return self.idle_calls > _MOST_IDLE_CALLS or (self.idle_calls == 1 and not self._uncalled_models())

    def _uncalled_models(self) -> list[str]:
        gc.collect()
        weighted = (module for module in self.models.live() if any(True for _ in module.parameters(recurse=False)))
        return sorted({home.name for home in map(self.models.home_of, weighted) if id(home.model) not in self.called})

    def _begin(self, stretch: str) -> None:
        self.uses.stop()
        self.chance.begin(stretch)
        self.uses.watch()

    def _building(self, real: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        # Not the modules that a library makes as it is imported.
        if self._is_ours() and not self.chance.stretch.startswith("model") and not _is_importing(self.places):
            self._begin("model")
        return real(*args, **kwargs)

    def _loading(self, real: Callable[..., Any], loader: Any) -> Any:
        if self._is_ours():
            with self.uses.paused():
                self.counts["loaders"] += 1
                source = next((vars(loader)[name] for name in ("data", "graph") if name in vars(loader)), None)
                if source is not None and self.counts["loaders"] <= _MOST_LOADERS:
                    key = self._note(f"loader {self.counts['loaders']}", type(loader).__name__)
                    self.ledger.hold(key, kinds.SOURCE, source)
                    self.log.cell = self.log.cell.replace("full", "sampled")
            self._begin("loader")
            if loader.num_workers:
                self.chance.draws(UNSEEN)
        return real(loader)

    def _backward(self, real: Callable[..., Any], tensors: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._is_ours():
            return real(tensors, *args, **kwargs)
        with self._occupied(), steady_dropout():  # A checkpointed layer runs again in here.
            self.counts["losses"] += 1
            if self.counts["losses"] <= _MOST_STEPS:
                with self.uses.paused():
                    self.ledger.hold(self._note(f"loss {self.counts['losses']}", "loss"), kinds.LOSS, tensors)
            return real(tensors, *args, **kwargs)

    def _making_an_optimiser(self, real: Callable[..., Any], optimiser: Any, *args: Any, **kwargs: Any) -> None:
        with self.uses.paused():
            real(optimiser, *args, **kwargs)
            if not self._is_ours():
                return
            if not hasattr(type(optimiser).step, "_gnnrepro"):
                _around(type(optimiser), "step", self._step)
            self.steps[id(optimiser)] = 0
            self.counts["optimisers"] += 1
            self.examiner.weights.share(f"optimiser {self.counts['optimisers']}", self._weights_of(optimiser))
        self._begin("optimiser")

    def _step(self, real: Callable[..., Any], optimiser: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._is_ours() or id(optimiser) in self.stepping:
            return real(optimiser, *args, **kwargs)
        self.stepping.add(id(optimiser))
        try:
            result = real(optimiser, *args, **kwargs)
        finally:
            self.stepping.remove(id(optimiser))
        with self.uses.paused():
            self.log.steps += 1
            self.steps[id(optimiser)] = self.steps.get(id(optimiser), 0) + 1
            weights = self._weights_of(optimiser)
            key = self._note(f"step {self.log.steps}", "loss")
            for name, weight in weights.items():
                if id(weight) not in self.examiner.differentiated:
                    self.ledger.hold(key, kinds.LOSS_GRADIENT, dense(weight.grad, weight), field=name)
            if min(self.steps.values()) >= STEPS or self.log.steps >= _MOST_STEPS:
                self.stop()
            self.examiner.weights.share(key, weights)
        self._begin("step")
        return result

    def _weights_of(self, optimiser: Any) -> dict[str, Any]:
        weights = [weight for group in optimiser.param_groups for weight in group["params"] if is_dense(weight)]
        names = self.models.names_of_weights(weights)
        free = [weight for name, weight in zip(names, weights) if not name]
        named = {name: weight for name, weight in zip(names, weights) if name}
        return {**named, **{f"parameter {number}": weight for number, weight in enumerate(free, 1)}}

    def _note(self, key: str, path: str) -> str:
        self.log.calls[key] = Call(path, [], "", False, self.places.of(sys._getframe()), _after(self.log.steps), {}, {})
        return key

    def _uncompiled(self, model: Any = None, **_: Any) -> Any:
        self.log.note("torch.compile: the model ran uncompiled on both stacks")
        return (lambda function: function) if model is None else model


def _after(steps: int) -> str:
    return f"step {steps + 1}"


def _is_importing(places: Places) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not places.name_of(frame.f_code.co_filename):
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False


def _around(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    real = getattr(owner, name)

    @functools.wraps(real)
    def hooked(*args: Any, **kwargs: Any) -> Any:
        return hook(real, *args, **kwargs)

    hooked._gnnrepro = True  # type: ignore[attr-defined]
    setattr(owner, name, hooked)

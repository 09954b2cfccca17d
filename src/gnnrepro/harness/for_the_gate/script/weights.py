"""Giving a model the baseline's weights, through its own `load_state_dict`, as a checkpoint would."""

from __future__ import annotations

from collections import OrderedDict
from contextlib import contextmanager
from typing import Any, Iterator

import torch

from gnnrepro.harness.for_the_gate.script import arrays
from gnnrepro.harness.for_the_gate.script.arrays import Kept
from gnnrepro.harness.for_the_gate.script.containers import is_dense, is_lazy
from gnnrepro.harness.for_the_gate.script.ledger import Ledger
from gnnrepro.harness.for_the_gate.script.models import Home, classes_of, is_container
from gnnrepro.model import renames
from gnnrepro.model.script_runs import Moved

_HOLDERS = (torch.nn.ModuleDict, torch.nn.ModuleList, torch.nn.ParameterDict, torch.nn.ParameterList)


class Weights:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.moved: dict[str, Moved] = {}  # By the layer's path.
        self.guesses: dict[str, list[renames.Renaming]] = {}  # Those left to try.

    def share_state(self, call: str, home: Home) -> bool:
        """False if a weight was too large to keep, and is not the same here."""
        own, key = home.model.state_dict(), f"{call}|weights"
        if not self.ledger.job.replays:
            kept = {name: self.ledger.store.keep(value) for name, value in own.items() if is_dense(value)}
            others = [name for name in own if name not in kept]
            self.ledger.entries[key] = [kept, others, getattr(own, "_metadata", {})]
            return True
        kept, others, versions = self.ledger.entries[key]
        state: Any = OrderedDict((name, self._value(Kept(*each), own.get(name))) for name, each in kept.items())
        if any(value is None for value in state.values()):
            return False
        state._metadata = versions
        state.update({name: value for name, value in own.items() if name in others or not is_dense(value)})
        if _load(home.model, state):
            self._load_renamed(home, state, own)
        return True

    def share(self, key: str, weights: dict[str, Any]) -> None:
        """An optimiser's, which the script may use outside any call of a module."""
        for name, weight in weights.items():
            entry = f"{key}|{name}"
            if not self.ledger.job.replays:
                self.ledger.entries[entry] = self.ledger.store.keep(weight)
            elif entry in self.ledger.entries:
                kept = Kept(*self.ledger.entries[entry])
                if kept.is_whole and kept.shape == list(weight.shape):
                    weight.data.copy_(self.ledger.store.load(kept))

    def guess_again(self, differing: set[str]) -> bool:
        """For the renamed layers within these paths. False if no guess is left."""
        wrong = [path for path in self.moved if any(_are_nested(path, each) for each in differing)]
        left = [path for path in wrong if len(self.guesses[path]) > 1]
        for path in left:
            del self.guesses[path][0]
        return bool(left)

    def path_on_the_baseline(self, path: str) -> str:
        for moved in self.moved.values():
            for new, old in moved.renamed.items():
                now, was = ([moved.path.partition(".")[0], *key.split(".")] for key in (new, old))
                while len(now) == len(was) and now[-1] == was[-1]:
                    del now[-1], was[-1]
                if len(now) == len(was) and path.split(".")[: len(now)] == now:
                    return ".".join([*was, *path.split(".")[len(now) :]])
        return path

    def _value(self, kept: Kept, own: Any) -> Any:
        saved = self.ledger.store.load(kept) if kept.offset >= 0 else None
        if kept.is_whole or saved is None:
            return saved
        return own if is_dense(own) and arrays.gap_between(kept, saved, own).error < 1e-6 else None

    def _load_renamed(self, home: Home, state: Any, own: Any) -> None:
        old, new = (
            {name: getattr(each[name], "shape", ()) for name in each if not is_lazy(each[name])}
            for each in (state, own)
        )
        changed = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        found = {name: _layer_of(home.model, name) for name in changed}
        # Where a submodule was renamed, its old keys end at its holder, and its new ones belong there too.
        layers = dict(found.values())
        layers = {path: each for path, each in layers.items() if not any(_is_below(path, other) for other in layers)}
        mended: Any = OrderedDict((name, value if name in changed else state[name]) for name, value in own.items())
        mended._metadata = getattr(own, "_metadata", None)
        for prefix, layer in layers.items():
            mine = [name for name in changed if _is_below(name, prefix)]
            was, now = ({name: shapes[name] for name in mine if name in shapes} for shapes in (old, new))
            path = f"{home.name}.{prefix}".rstrip(".")
            guesses = self.guesses.setdefault(path, renames.guesses(was, now))
            renamed, dropped = guesses[0] if guesses else ({}, [])
            mended.update({name: state[source] for name, source in renamed.items()})
            self.moved[path] = Moved(
                path, classes_of(layer), renames.why_not_loaded(was, now), renamed, dropped, bool(guesses)
            )
        refusal = _load(home.model, mended)
        if refusal or not layers:
            self.guesses[home.name] = []
            cause = refusal or _load(home.model, state)
            self.moved[home.name] = Moved(home.name, classes_of(home.model), cause, {}, [], False)


def _load(model: Any, state: Any) -> str:
    """The library's complaint, if it has one."""
    try:
        is_scripted = any(isinstance(module, torch.jit.ScriptModule) for module in model.modules())
        own = model.state_dict() if is_scripted else {}
        if is_scripted and own.keys() == state.keys():  # Its weights cannot be swapped for aliases.
            for name in (name for name in own if is_dense(own[name])):
                own[name].data.copy_(state[name].reshape(own[name].shape))
            return ""
        with _unversioned(model):
            model.load_state_dict(state)
    except Exception as error:
        return " ".join(str(error).split())[:300] or type(error).__name__
    return ""


@contextmanager
def _unversioned(model: Any) -> Iterator[None]:
    """Autograd refuses a weight that was written to since an earlier call. It misses writes to an alias."""
    held = [
        (table, name, value)
        for module in model.modules()
        if not isinstance(module, torch.jit.ScriptModule)
        for table in (module._parameters, module._buffers)
        for name, value in table.items()
        if is_dense(value)
    ]
    for table, name, value in held:
        is_weight = isinstance(value, torch.nn.Parameter)
        table[name] = torch.nn.Parameter(value.data, value.requires_grad) if is_weight else value.data
    try:
        yield
    finally:
        for table, name, value in held:
            table[name] = value


def _is_below(path: str, outer: str) -> bool:
    return path != outer and (not outer or path.startswith(f"{outer}."))


def _are_nested(one: str, other: str) -> bool:
    return one == other or _is_below(one, other) or _is_below(other, one)


def _layer_of(model: Any, key: str) -> tuple[str, Any]:
    """The first layer of a graph library on the way to this weight, or else the last module that can be called."""
    module, found = model, ("", model)
    names = key.split(".")[:-1]
    for depth, name in enumerate(names, 1):
        homes = [each for each in classes_of(module) if each.startswith(("dgl.", "torch_geometric."))]
        is_layer = homes and module is found[1] and not is_container(module) and ".models." not in homes[0]
        if is_layer or module._modules.get(name) is None:
            break
        module = module._modules[name]
        if not isinstance(module, _HOLDERS):
            found = ".".join(names[:depth]), module
    return found

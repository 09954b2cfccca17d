"""Naming a module by its path in the outermost model that holds it."""

from __future__ import annotations

import gc
import weakref
from collections import Counter
from typing import Any, NamedTuple

import torch

from gnnrepro.harness.for_the_gate.script.uses import full_name

# These only pass values between the layers that the user put in them.
_CONTAINERS = ("Sequential", "GraphModule", "HeteroConv", "HeteroGraphConv", "DistributedDataParallel", "DataParallel")


class Home(NamedTuple):
    model: Any
    name: str  # Of the model: its class, and a number from the second of that class on.
    path: str  # Of the module, with that name first.


class Models:
    def __init__(self) -> None:
        self.known: dict[int, tuple[Any, Any, str, str]] = {}  # Weakly, since a script may make a model in each round.
        self.counts: Counter[str] = Counter()

    def home_of(self, module: Any) -> Home:
        itself, model, name, path = self.known.get(id(module), (lambda: None, None, "", ""))
        if itself() is not module or model() is None:
            holders = [each for each in self.live() if any(part is module for part in each.modules())]
            self._name(max([module, *holders], key=_rank))
            return self.home_of(module)
        return Home(model(), name, path)

    def names_of_weights(self, weights: list[Any]) -> list[str]:
        """Empty for one that no module holds."""
        owners = {id(weight): (module, name) for module in self.live() for name, weight in module._parameters.items()}
        found = [owners.get(id(weight)) for weight in weights]
        homes = dict.fromkeys(self.home_of(owner[0]).model for owner in found if owner)
        names = {
            id(weight): f"{self.home_of(model).name}.{name}"
            for model in homes
            for name, weight in model.named_parameters()
        }
        return [names.get(id(weight), "") for weight in weights]

    def live(self) -> list[Any]:
        """Asked of the collector, since a module that was copied or unpickled has passed no constructor."""
        found = (each for each in gc.get_objects() if issubclass(type(each), torch.nn.Module))
        return [module for module in found if "_modules" in vars(module) and "_parameters" in vars(module)]

    def _name(self, model: Any) -> None:
        name = type(model).__name__.partition("_")[0] if is_container(model) else type(model).__name__
        if any(True for _ in model.parameters()):  # A loss may be made anew for each call.
            self.counts[name] += 1
            name += f"#{self.counts[name]}" * (self.counts[name] > 1)
        for path, module in model.named_modules():
            self.known[id(module)] = (weakref.ref(module), weakref.ref(model), name, f"{name}.{path}".rstrip("."))


def is_container(module: Any) -> bool:
    return any(cls.__name__.partition("_")[0] in _CONTAINERS for cls in type(module).__mro__)


def classes_of(module: Any) -> list[str]:
    return [full_name(cls) for cls in type(module).__mro__ if cls not in torch.nn.Module.__mro__]


def _rank(model: Any) -> tuple[int, str]:
    return sum(1 for _ in model.modules()), type(model).__name__

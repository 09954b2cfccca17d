"""A layer's weights: fixed by their names and shapes, and loaded as a checkpoint is."""

from __future__ import annotations

from typing import Any, Collection, Dict, Sequence

import torch

from gnnrepro.harness.table.numbers import numbers


class Weights(Dict[Any, Any]):
    """A state dict in float64, for a reference. `p["old.name", "new.name"]` takes whichever this release has."""

    def __missing__(self, names: Any) -> Any:
        for name in names if isinstance(names, tuple) else ():
            if name in self:
                return self[name]
        raise KeyError(f"{names} is not among {', '.join(self)}")

    def linear(self, name: str | tuple[str, ...], x: Any) -> Any:
        """Apply the linear layer of this name, with its bias if it has one."""
        names = [name] if isinstance(name, str) else name
        out = x @ self[tuple(f"{each}.weight" for each in names)].t()
        return out + next((self[f"{each}.bias"] for each in names if f"{each}.bias" in self), 0)


def layout_of(layer: Any) -> str:
    """As `Snapshot.weights` has it. Statistics are set like weights; other buffers are constants of the layer."""
    # PyG 2.3 detaches a `Linear`'s weights even under `keep_vars`, so they are told by their memory.
    words, weights = [], {weight.data_ptr() for weight in layer.parameters()}
    for name, tensor in _tensors(layer).items():
        is_set = tensor.data_ptr() in weights or name.endswith(("running_mean", "running_var"))
        shape = "x".join(map(str, tensor.shape))
        words.append(f"{_spelt(name)}{':' if is_set and tensor.is_floating_point() else '='}{shape}")
    return " ".join(words)


def load(layer: Any, layout: str, positive: Collection[str]) -> None:
    own = {_spelt(name): (name, tensor) for name, tensor in _tensors(layer).items()}
    state = {name: value for name, value in layer.state_dict().items() if not torch.is_tensor(value)}
    for word in layout.split():
        spelt, _, sizes = word.replace("=", ":").rpartition(":")
        shape = [int(size) for size in sizes.split("x") if size]
        spelt, _, saved_as = spelt.partition(":")  # `new:old` is a weight that has been renamed.
        name, built = own.get(spelt, (spelt, torch.zeros(shape)))
        state[name] = built if "=" in word else _weight(saved_as or spelt, shape, positive)
    layer.load_state_dict(state)


def in_float64(layer: Any) -> Weights:
    return Weights({name: tensor.detach().to("cpu", torch.float64) for name, tensor in _tensors(layer).items()})


def _weight(name: str, shape: Sequence[int], positive: Collection[str]) -> Any:
    values = numbers(name, shape, positive=name in positive or name.endswith("running_var"))
    # Wide layers would otherwise saturate, and hide what lies before them.
    return values * min(1, 2 / max(shape[-1], 1) ** 0.5) if len(shape) > 1 else values


def _tensors(layer: Any) -> dict[str, Any]:
    return {name: value for name, value in layer.state_dict(keep_vars=True).items() if torch.is_tensor(value)}


def _spelt(name: str) -> str:
    """DGL keys modules by tuples, whose text has spaces."""
    return name.replace(" ", "_").replace("=", "_").replace(":", "_")

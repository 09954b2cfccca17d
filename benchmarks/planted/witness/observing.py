"""Running one call, and saying whether two of its results differ."""

import random
import re
from typing import Any

import dgl
import numpy
import torch

from . import on_dgl, on_pyg
from .tensors import leaves, noise

_FRAMEWORKS = {"dgl": on_dgl, "torch_geometric": on_pyg}
_RELATIVE = 1e-3
_ROUNDING = 1e-4  # A gradient that is zero in theory is rounding error in float32, and has no relative change.


def observe(package: str, call: str, seed: int = 0) -> dict[str, Any]:
    """The call's outputs and gradients, each as an array or a string under its path in the result."""
    for set_seed in (random.seed, numpy.random.seed, torch.manual_seed, dgl.seed):
        set_seed(seed)
    leaves.clear()
    framework = _FRAMEWORKS[package]
    named = [name for name in dict.fromkeys(re.findall(r"\w+", call)) if name in framework.INPUTS]
    names = {**framework.TOOLS, **{name: framework.INPUTS[name]() for name in named}}
    *steps, last = call.split("; ")
    with torch.nn.modules.module.register_module_forward_pre_hook(_set_weights):
        exec("\n".join(steps), names)
        seen = dict(_flatten("output", eval(last, names), framework.plain))
    result = {path: _array(value) if torch.is_tensor(value) else value for path, value in seen.items()}
    outputs = [value for value in seen.values() if torch.is_tensor(value) and value.requires_grad]
    if outputs:
        sum((output * noise("loss", *output.shape)).sum() for output in outputs).backward()
    for name, leaf in leaves.items():
        result[f"gradient of {name}"] = _array(torch.zeros_like(leaf) if leaf.grad is None else leaf.grad)
    return result


def _array(tensor):
    return tensor.detach().to_dense().double().numpy().copy()


def _set_weights(module, _inputs):
    """Weights follow from their names, so that a fault which only draws other random numbers changes nothing."""
    known = {id(leaf) for leaf in leaves.values()}
    for name, weight in module.named_parameters():
        if id(weight) not in known and weight.requires_grad:
            weight.data = noise(name, *weight.shape) * 0.5
            path = f"{type(module).__name__}.{name}"
            leaves[path + "'" * sum(other.startswith(path) for other in leaves)] = weight


def _flatten(path, value, plain):
    value = plain(value)
    if isinstance(value, dict | list | tuple):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(f"{path}[{key}]", member, plain)
    elif torch.is_tensor(value):
        yield path, value.to_dense()
    elif isinstance(value, int | float | numpy.number | numpy.ndarray):
        yield path, torch.as_tensor(value)
    elif value is None or isinstance(value, str):
        yield path, str(value)
    else:
        raise TypeError(f"{path} is a {type(value).__name__}")


def difference(before: dict[str, Any], after: dict[str, Any]) -> str:
    """The first thing that changed, or nothing."""
    for path in {**before, **after}:
        old, new = before.get(path, "absent"), after.get(path, "absent")
        if path.startswith("gradient") and not any(numpy.any(side.get(path, 0)) for side in (before, after)):
            continue  # A weight that nothing uses may come, go or change its shape.
        if isinstance(old, str) or isinstance(new, str) or old.shape != new.shape:
            if type(old) is not type(new) or not numpy.array_equal(old, new):
                return f"{path}: another structure"
        else:
            allowed = max(_RELATIVE * numpy.abs(old[numpy.isfinite(old)]).max(initial=0), _ROUNDING)
            differs = ~numpy.isclose(old, new, rtol=0, atol=allowed, equal_nan=True)
            if differs.any():
                return f"{path}: {old[differs][0]:.6g} became {new[differs][0]:.6g}"
    return ""

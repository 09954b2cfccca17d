"""Features and weights that follow from their names alone, so that every stack computes on the same ones."""

from __future__ import annotations

import random
import zlib
from functools import lru_cache, reduce
from operator import mul
from typing import Any, Sequence

import torch


def numbers(name: str, shape: Sequence[int], features: str = "generic", positive: bool = False) -> Any:
    """A float64 tensor, which is shared: never write to it."""
    return _numbers(name, tuple(shape), features, positive)


@lru_cache(maxsize=4096)
def _numbers(name: str, shape: tuple[int, ...], features: str, positive: bool) -> Any:
    draw = random.Random(name).random  # Unlike torch's, this stream is promised never to change.

    def generic() -> float:
        unit = 2 * draw() - 1
        return unit + (0.1 if unit > 0 else -0.1)

    count = reduce(mul, shape, 1)
    if features == "ties" or (features == "zeros" and not positive):
        # Irregular values, so that sums tie only where their terms do.
        palette = [abs(generic()), -abs(generic())] if features == "ties" else [0.0, -abs(generic())]
        values = [palette[draw() < 0.4] for _ in range(count)]
    else:
        values = [generic() for _ in range(count)]
    tensor = torch.tensor(values, dtype=torch.float64).view(shape)
    if positive:
        return tensor.abs() + 0.25
    return {"negative": -tensor.abs(), "large": tensor * 1000}.get(features, tensor)


@lru_cache(maxsize=256)
def labels(name: str, count: int, classes: int) -> Any:
    draw = random.Random(name).random
    return torch.tensor([int(draw() * classes) for _ in range(count)], dtype=torch.int64)


def direction(name: str, values: Any) -> Any:
    """A direction in which to move `values`. Equal ones move alike, so a tie stays a tie, and has one derivative."""
    return torch.sin(values * 997 + zlib.crc32(name.encode()) % 1000 + 0.5)


def shuffled(name: str, items: Sequence[int]) -> list[int]:
    """Never in the order given, if there is another."""
    draw = random.Random(name).random
    order = sorted(items, key=lambda _: draw())
    return order[::-1] if order == list(items) else order

"""Dropout without chance. It scales where it would drop, so a change in its rate or its place still shows."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterable, Iterator

import torch

_KINDS = ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")


class _Kernels:
    """Stands in for the table through which `torch.nn.functional` reaches them."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Any:
        if name.rstrip("_") not in _KINDS:
            return getattr(self.real, name)

        def scaled(values: Any, p: float, training: bool) -> Any:
            if not training or not p:
                return values
            return values.mul_(1 - p / 4) if name.endswith("_") else values * (1 - p / 4)

        return scaled


@contextmanager
def steady_dropout(modules: Iterable[Any] = ()) -> Iterator[None]:
    """Only for a while, since TorchScript compiles what it finds in that table."""
    # These drop within compiled code in some releases.
    fused = [
        (each, each.dropout) for each in modules if isinstance(each, (torch.nn.RNNBase, torch.nn.MultiheadAttention))
    ]
    real = torch.nn.functional._VF
    torch.nn.functional._VF = _Kernels(real)
    for module, _ in fused:
        module.dropout = 0.0
    try:
        yield
    finally:
        torch.nn.functional._VF = real
        for module, rate in fused:
            module.dropout = rate

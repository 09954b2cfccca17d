"""Real float32 on a GPU. By default cuDNN computes it in TF32, which has float16's few digits."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator


@contextmanager
def without_tf32(device: str) -> Iterator[None]:
    """A comparison in float32 allows for float32's roundings alone. The caller's settings come back afterwards."""
    switches = _switches() if device == "cuda" else []
    before = [getattr(owner, name) for owner, name, _ in switches]
    try:
        for owner, name, off in switches:
            setattr(owner, name, off)
        yield
    finally:
        for (owner, name, _), value in zip(switches, before):
            setattr(owner, name, value)


def _switches() -> list[tuple[Any, str, Any]]:
    """Each with the value that turns TF32 off. torch has none before 1.7, and two kinds from 2.9."""
    import torch

    matmul: Any = getattr(torch.backends.cuda, "matmul", None)
    cudnn = torch.backends.cudnn
    found: list[tuple[Any, str, Any]] = []
    for owner, parts in ((matmul, [matmul]), (cudnn, [getattr(cudnn, name, None) for name in ("conv", "rnn")])):
        try:
            found += [(owner, "allow_tf32", False)] if owner.allow_tf32 else []
        except (AttributeError, RuntimeError):  # Once a program has used the newer kind, torch refuses the older.
            found += [(part, "fp32_precision", "ieee") for part in parts if hasattr(part, "fp32_precision")]
    return found

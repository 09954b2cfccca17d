"""CUDA-only mechanisms on a CPU. The library's real code runs; a record that uses one says so in `emulated`."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator
from unittest import mock

import torch

from gnnrepro.harness.cell import Cell


def moved(tensor: Any, cell: Cell) -> Any:
    """`tensor.to(device)`. A move to CUDA is a copy, so on a CPU this copies too."""
    return tensor.to(cell.device, copy=cell.device == "cpu")


@contextmanager
def cuda_autocast(cell: Cell) -> Iterator[None]:
    """In a CPU `amp` cell, let `custom_fwd` believe that CUDA autocast is on, with a copy in place of its cast."""
    if (cell.device, cell.precision) != ("cpu", "amp"):
        yield
        return

    def copy(value: Any, *how: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.clone() if value.is_floating_point() else value
        if isinstance(value, dict):
            return {key: copy(item) for key, item in value.items()}
        return type(value)(copy(item) for item in value) if isinstance(value, (list, tuple)) else value

    before = torch.is_autocast_enabled()
    amp = torch.amp if hasattr(getattr(torch, "amp", None), "custom_fwd") else torch.cuda.amp  # It moved in torch 2.4.
    with mock.patch.object(amp.autocast_mode, "_cast", copy):
        torch.set_autocast_enabled(True)
        try:
            yield
        finally:
            torch.set_autocast_enabled(before)

"""Tensors as plain bytes in one file, and how far two of them differ. Without NumPy, which an upgrade may break."""

from __future__ import annotations

import ctypes
import hashlib
import math
from typing import Any, NamedTuple

import torch

from gnnrepro.model.script_runs import MOST_BYTES, MOST_BYTES_OF_A_TENSOR

_SAMPLE, _CHUNK = 2**14, 2**20
_ROOM_FOR_SAMPLES = 2**26
FLOORS = {"float64": 1e-6, "float32": 1e-4, "float16": 2e-2, "bfloat16": 1e-1}


class Kept(NamedTuple):
    dtype: str
    shape: list[int]
    offset: int  # -1 if there was no room even for a sample.
    is_whole: bool
    requires_grad: bool


class Gap(NamedTuple):
    error: float
    words: str
    is_reordering: bool = False


class Store:
    def __init__(self, path: str, replays: bool) -> None:
        self.file: Any = open(path, "rb" if replays else "wb")  # noqa: SIM115
        self.offsets: dict[bytes, int] = {}
        self.size = 0

    @property
    def is_full(self) -> bool:
        return self.size > MOST_BYTES * 3 // 4

    def keep(self, tensor: Any, most: int = MOST_BYTES_OF_A_TENSOR) -> Kept:
        values = plain(tensor) if bytes_of(tensor) <= most else _sample(tensor)
        offset = self._write(values, MOST_BYTES - _ROOM_FOR_SAMPLES)
        if offset < 0:
            values = _sample(tensor)
            offset = self._write(values, MOST_BYTES)
        is_whole = offset >= 0 and values.numel() == tensor.numel()
        return Kept(dtype_of(tensor), list(tensor.shape), offset, is_whole, tensor.requires_grad)

    def load(self, kept: Kept) -> Any:
        values = torch.empty(kept.shape if kept.is_whole else [_SAMPLE], dtype=getattr(torch, kept.dtype), device="cpu")
        self.file.seek(kept.offset)
        self.file.readinto(_memory_of(values))
        return values

    def _write(self, values: Any, limit: int) -> int:
        memory = _memory_of(values)
        digest = hashlib.sha1(memory).digest()
        if digest not in self.offsets and self.size + len(memory) <= limit:
            self.offsets[digest] = self.size
            self.size += self.file.write(memory)
            self.file.flush()  # A loader's worker must not inherit what is yet to be written.
        return self.offsets.get(digest, -1)


def dtype_of(tensor: Any) -> str:
    return str(tensor.dtype).rpartition(".")[2]


def bytes_of(tensor: Any) -> int:
    return int(tensor.numel() * tensor.element_size())


def plain(tensor: Any) -> Any:
    tensor = _bare(tensor).cpu().contiguous()
    return tensor.resolve_conj().resolve_neg() if hasattr(tensor, "resolve_conj") else tensor


def gap_between(kept: Kept, saved: Any, tensor: Any) -> Gap:
    """Each value is held to its own size, or to that of the larger ones, so that one huge value hides nothing."""
    if list(tensor.shape) != kept.shape:
        return Gap(math.inf, f"had the shape {kept.shape}, and has {list(tensor.shape)}")
    now = plain(tensor) if kept.is_whole else _sample(tensor)
    if saved.is_floating_point() != now.is_floating_point():
        return Gap(math.inf, f"was {kept.dtype}, and is {dtype_of(tensor)}")
    if saved.dtype == now.dtype and torch.equal(saved, now):
        return Gap(0, "")
    old, new = (_real(each).reshape(-1) for each in (saved, now))
    if not old.is_floating_point():
        changed = int((old.long() != new.long()).sum())
        words = f"differs in {changed} of {len(old)} values"
        return Gap(math.inf if changed else 0, words, _is_reordering(old.long(), new.long(), 0))
    sizes = _sample(old).double().abs()
    sizes = sizes[(sizes > 0) & (sizes < 1e30)]
    typical = float(sizes.sort()[0][len(sizes) * 9 // 10]) if len(sizes) else _largest(old)
    worst = (0.0, 0.0, 0.0)
    for before, after in zip(old.split(_CHUNK), new.split(_CHUNK)):
        before, after = before.double(), after.double()
        errors = (after - before).abs() / before.abs().clamp(min=typical)
        errors[errors != errors] = math.inf
        errors[(before == after) | ((before != before) & (after != after))] = 0
        at = int(errors.argmax())
        worst = max(worst, (float(errors[at]), float(before[at]), float(after[at])), key=lambda found: found[0])
    error, was, is_now = worst
    is_reordering = error > FLOORS["float32"] and _is_reordering(
        old.double(), new.double(), typical * FLOORS["float32"]
    )
    return Gap(error, f"has {is_now:.6g} where it had {was:.6g}", is_reordering)


def jittered(values: Any, salt: int) -> Any:
    """A few roundings off, as another kernel's result is. Equal values stay equal, and whole numbers whole."""
    if not values.is_floating_point():
        return values
    wide = values if values.dtype == torch.float64 else values.float()
    roundings = 4 if values.element_size() > 2 else 1
    moved = wide * (1 + roundings * torch.finfo(values.dtype).eps * torch.sin(wide * (12345.678 + salt)))
    return torch.where((wide == wide.round()) | (moved != moved), wide, moved).to(values.dtype)


def _bare(tensor: Any) -> Any:
    """PyG's EdgeIndex and Index wrap their values."""
    tensor = tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor
    tensor = tensor.detach()
    return tensor if type(tensor) is torch.Tensor else tensor.as_subclass(torch.Tensor)


def _real(values: Any) -> Any:
    return torch.view_as_real(values) if "complex" in str(values.dtype) else values


def _largest(values: Any) -> float:
    """Of a tensor that is nearly all zeros. Beside nothing but zeros, only what rounding leaves is small."""
    sizes = values[values != 0].double().abs()
    sizes = sizes[sizes < 1e30]
    return float(sizes.max()) if len(sizes) else 1e-3


def _sample(tensor: Any) -> Any:
    if tensor.numel() <= _SAMPLE:
        return plain(tensor)
    # Evenly spread, and shifted so that they do not all fall in one column.
    steps, stride = torch.arange(_SAMPLE, device=tensor.device), tensor.numel() // _SAMPLE
    places = steps * stride + steps * 7919 % stride
    indices: list[Any] = []
    for size in reversed(tensor.shape):
        indices.insert(0, places % size)
        places = ((places - indices[0]).double() / size).round().long()
    return plain(_bare(tensor)[tuple(indices)])


def _is_reordering(old: Any, new: Any, slack: float) -> bool:
    return len(old) <= 16 * _CHUNK and bool(((old.sort()[0] - new.sort()[0]).abs() <= slack).all())


def _memory_of(values: Any) -> Any:
    size = bytes_of(values)
    return (ctypes.c_char * size).from_address(values.data_ptr()) if size else bytearray()

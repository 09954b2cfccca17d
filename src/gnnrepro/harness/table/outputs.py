"""Outputs as float64 tensors in the case's own order, and their comparison."""

from __future__ import annotations

import math
from typing import Any, Sequence

import torch

from gnnrepro.harness.cases import Case
from gnnrepro.harness.compare import Comparisons, WrongValueError
from gnnrepro.harness.table.pieces import Piece

# What an output has a row for. "pairs" is a matrix of destinations by sources, and "all" is one answer for the lot.
ROWS = ("nodes", "sources", "edges", "graphs", "pairs", "all")
# Sums are held to their largest value, or to this if they all but cancel.
_LEAST_SCALE = 0.1


def as_tensors(output: Any) -> list[Any]:
    """A tuple is several outputs. Each is a tensor, a number or a list of them."""
    found = []
    for item in output if isinstance(output, tuple) else (output,):
        tensor = item if torch.is_tensor(item) else torch.tensor(item, dtype=torch.float64)
        found.append((tensor if tensor.layout == torch.strided else tensor.to_dense()).to("cpu", torch.float64))
    return found


def in_order(case: Case, rows: str | Sequence[str], pieces: list[Piece], outputs: list[list[Any]]) -> list[Any]:
    kinds = [rows] * len(outputs[0]) if isinstance(rows, str) else rows
    if len(kinds) < len(outputs[0]):
        raise TypeError(f"there are {len(outputs[0])} outputs, and `rows` names {len(kinds)}")
    return [_joined(case, kind, pieces, list(tensors)) for kind, tensors in zip(kinds, zip(*outputs))]


def _joined(case: Case, kind: str, pieces: list[Piece], tensors: list[Any]) -> Any:
    if kind == "all":
        return tensors[0]
    ids, kept = [], []
    for piece, tensor in zip(pieces, tensors):
        own = getattr(piece, "destinations" if kind in ("nodes", "pairs") else kind)
        sizes = (len(own), len(piece.sources)) if kind == "pairs" else (len(own),)
        if tuple(tensor.shape[: len(sizes)]) != sizes:
            raise WrongValueError(f"an output has the shape {list(tensor.shape)}, for {sizes[0]} {kind}")
        if kind == "pairs":
            wide = tensor.new_zeros(len(tensor), case.num_nodes, *tensor.shape[2:])
            tensor = wide.index_copy(1, torch.tensor(piece.sources), tensor)
        count = piece.owned if kind == "nodes" else len(own)
        ids += own[:count]
        kept += [tensor[:count] if count < len(own) else tensor] if count else []
    if len({tensor.shape[1:] for tensor in kept}) > 1:
        raise WrongValueError(f"parts of one graph give rows of the shapes {[list(t.shape[1:]) for t in kept]}")
    joined = torch.cat(kept) if len(kept) > 1 else (kept or tensors)[0]
    order = sorted(range(len(ids)), key=ids.__getitem__)
    return joined if order == list(range(len(ids))) else joined.index_select(0, torch.tensor(order))


def is_finite(tensor: Any) -> bool:
    """A sum is one operator, where `isfinite` is several."""
    return math.isfinite(tensor.detach().sum()) or bool(tensor.isfinite().all())


def scale_of(tensor: Any) -> float:
    largest = torch.nan_to_num(tensor.detach(), 0, 0, 0).abs().max() if tensor.numel() else 0
    return max(float(largest), _LEAST_SCALE)


def difference(got: Any, right: Any, tolerance: float, slack: float = 0) -> str:
    """Says how they differ by more than `tolerance` of the largest right value plus `slack`, or nothing."""
    Comparisons.made += 1
    if got.shape != right.shape:
        return f"got the shape {list(got.shape)}, and the right one is {list(right.shape)}"
    got, right = got.detach(), right.detach()
    gaps = (got - right).abs()
    if not gaps.numel() or float(gaps.max()) <= tolerance * _LEAST_SCALE + slack:  # Within it at any scale.
        return ""
    close = gaps <= tolerance * scale_of(right) + slack
    if close.all():
        return ""
    wrong = ~(close | (got == right) | (got.isnan() & right.isnan()))
    if not wrong.any():
        return ""
    at = tuple(wrong.nonzero()[0].tolist())
    where = f" at {list(at)}, and {int(wrong.sum())} of {wrong.numel()} values differ" if at else ""
    return f"got {float(got[at]):.6g}, where the right value is {float(right[at]):.6g}{where}"


def assert_agree(got: dict[str, Any], right: dict[str, Any], tolerance: float, what: str) -> None:
    for name in {**right, **got}:
        if name not in got or name not in right:
            raise WrongValueError(f"{what}: {name} is {'missing' if name in right else 'not expected'}")
        found = difference(got[name], right[name], tolerance)
        if found:
            raise WrongValueError(f"{what}, in {name}: {found}")


def assert_finite(tensors: dict[str, Any]) -> None:
    for name, tensor in tensors.items():
        Comparisons.made += 1
        if not is_finite(tensor):
            raise WrongValueError(f"{name} holds {'NaN' if tensor.isnan().any() else 'an infinity'}, on finite inputs")


def named(outputs: list[Any]) -> dict[str, Any]:
    return {f"output {place}" if len(outputs) > 1 else "the output": tensor for place, tensor in enumerate(outputs)}

"""What the DGL and PyG builders share: how a graph is cut into batches, and how their rows are put back."""

from __future__ import annotations

from typing import Any, Callable, Iterable

import torch

from gnnrepro.harness.cell import Cell
from gnnrepro.harness.compare import WrongValueError


def seed_order(count: int) -> Any:
    """Last node first, so that a batch's ids differ from the graph's."""
    return torch.tensor(list(range(count - 1, -1, -1)), dtype=torch.int64)


def half_of(count: int) -> int:
    """A batch size that gives two batches."""
    return max(1, (count + 1) // 2)


def features(given: Any, default: Any, cell: Cell) -> Any:
    if given is not None:
        return given
    if isinstance(default, dict):
        return {key: cell.tensor(values) for key, values in default.items()}
    return cell.tensor(default)


def rows_at(tensor: Any, ids: Any) -> Any:
    """`tensor[ids]`, by way of float32: an older torch cannot index half precision on a CPU."""
    wide = tensor.float() if tensor.dtype.is_floating_point and tensor.element_size() < 4 else tensor
    return wide.index_select(0, ids.to(tensor.device, torch.int64)).to(tensor.dtype) if len(ids) else tensor[:0]


def in_order(pieces: Iterable[tuple[Any, Any]], count: int) -> Any:
    """Join (ids, rows) pieces into one row for each id."""
    ids, rows = zip(*pieces)
    seen = [int(number) for piece in ids for number in piece]
    if sorted(seen) != list(range(count)) or [len(piece) for piece in rows] != [len(piece) for piece in ids]:
        sizes = [len(piece) for piece in rows]
        raise WrongValueError(f"the batches have ids {seen} and {sizes} rows, and should have each of {count} once")
    joined = torch.cat([piece for piece in rows if len(piece)] or [rows[0]])
    return rows_at(joined, torch.tensor(sorted(range(count), key=seen.__getitem__), dtype=torch.int64))


def by_type(batches: Iterable[Any], pieces_of: Callable[[Any], dict[Any, Any]], counts: dict[Any, int]) -> Any:
    """`in_order` for each node type or relation that `pieces_of` gives pieces for."""
    pieces: dict[Any, list[Any]] = {}
    for batch in batches:
        for key, piece in pieces_of(batch).items():
            pieces.setdefault(key, []).append(piece)
    return {key: in_order(found, counts[key]) for key, found in pieces.items()}

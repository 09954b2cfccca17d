"""The tensors of one evaluation. Each is cut from a float64 leaf, where its gradient gathers."""

from __future__ import annotations

from typing import Any, Callable, Collection, Sequence

from gnnrepro.harness.cases import Case
from gnnrepro.harness.table.numbers import numbers

# From a leaf's name and values to the values to use.
Shift = Callable[[str, Any], Any]


class Operands:
    def __init__(
        self, case: Case, dtype: Any, device: str, shift: Shift | None, constant: Collection[str], form: str
    ) -> None:
        self.case, self.dtype, self.device, self.form = case, dtype, device, form
        self._shift, self._constant = shift, constant
        self.leaves: dict[str, Any] = {}
        self.handed: list[tuple[str, Any, Any]] = []  # Each tensor that a library was given, and a copy of it.

    def rows(self, name: str, shape: Sequence[int], ids: Any, positive: bool) -> Any:
        key = f"{name}{list(shape[1:]) if ids is not None else list(shape)}"
        if key not in self.leaves:
            values = numbers(f"{name}{self.case.seed}", shape, self.case.features, positive)
            varies = name not in self._constant
            values = self._shift(key, values) if self._shift and varies else values
            self.leaves[key] = values.detach().requires_grad_(varies)
        leaf = self.leaves[key]
        cut = (leaf.clone() if ids is None else leaf.index_select(0, ids)).to(self.device, self.dtype)
        if self.form == "strided" and cut.dim() > 1:
            cut = cut.transpose(0, -1).contiguous().transpose(0, -1)
        return self.watched(name, cut)

    def watched(self, name: str, tensor: Any) -> Any:
        self.handed.append((name, tensor, tensor.detach().clone()))
        return tensor

"""Whether a test's cells really differ. One that does not would pass in cells that it never tried."""

from __future__ import annotations

import re
import sys
from contextlib import contextmanager
from types import FrameType
from typing import Any, Iterator, Sequence

from gnnrepro.harness.cell import Cell
from gnnrepro.model.cells import AXES, CellName

_ATTRIBUTE_OF_AXIS = {"device": "device", "precision": "precision", "sampler": "sampled"}
_SAMPLER = re.compile(r"(dgl|torch_geometric)\..*(sampl|loader|dataloading|graphbolt)")
_NOT_YET_SAMPLING = ("<module>", "__init__", "__new__")


class WatchedCell(Cell):
    """Notes what a test reads."""

    def __init__(self, name: str) -> None:
        self.read: set[str] = set()
        super().__init__(name)

    def __getattribute__(self, name: str) -> Any:
        super().__getattribute__("read").add(name)
        return super().__getattribute__(name)


class Axes:
    """Reading an axis is not enough: a tensor has to have the cell's dtype, and a library's sampler has to run."""

    def __init__(self, name: CellName, cells: Sequence[CellName]) -> None:
        self.name, self.cell = name, WatchedCell(name)
        by_axis = zip(AXES, zip(*(cell.settings for cell in cells)))
        self.crossed = [axis for axis, settings in by_axis if len(set(settings)) > 1]
        self.lacks_dtype = "precision" in self.crossed and name.precision in ("fp16", "bf16")
        self.lacks_sampler = "sampler" in self.crossed and name.sampled

    @contextmanager
    def watching(self) -> Iterator[None]:
        if sys.getprofile():  # Python has room for one such function, and a profiler needs it.
            self.lacks_dtype = self.lacks_sampler = False
        if not (self.lacks_dtype or self.lacks_sampler):
            yield
            return
        torch = sys.modules["torch"]
        self._tensor, self._dtype = torch.Tensor, Cell(self.name).dtype
        sys.setprofile(self._note)
        try:
            yield
        finally:
            if sys.getprofile() != self._note:  # The tracer of torch.fx 1.9 takes that room too.
                self.lacks_dtype = self.lacks_sampler = False
            sys.setprofile(None)

    def _note(self, frame: FrameType, event: str, given: Any) -> None:
        if self.lacks_sampler and event == "call" and frame.f_code.co_name not in _NOT_YET_SAMPLING:
            self.lacks_sampler = not _SAMPLER.match(str(frame.f_globals.get("__name__")))
        if self.lacks_dtype and event in ("return", "c_call"):
            values = (given, *frame.f_locals.values()) if event == "return" else (getattr(given, "__self__", None),)
            tensors = (value for value in values if issubclass(type(value), self._tensor))
            self.lacks_dtype = all(tensor.dtype is not self._dtype for tensor in tensors)
        if not (self.lacks_dtype or self.lacks_sampler):
            sys.setprofile(None)

    def fault(self) -> str:
        """Why this cell did what another does, if so."""
        for axis in self.crossed:
            if _ATTRIBUTE_OF_AXIS[axis] not in self.cell.read:
                return f"ignores the cell's {axis}: use it, or say why not in `only`"
        if self.lacks_dtype:
            return f"has no tensor in {self.name.precision}: compute in the cell's dtype, or say why not in `only`"
        if self.lacks_sampler:
            return "runs no sampler in a sampled cell: take its input from a real loader, or say why not in `only`"
        return ""

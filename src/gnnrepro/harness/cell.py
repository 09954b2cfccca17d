"""A cell as a test sees it: plain values, and the torch settings that follow from them."""

from __future__ import annotations

from contextlib import contextmanager, nullcontext
from typing import Any, Iterator


class NotRun(Exception):
    """The stack cannot run this test, for the reason given."""


class Notice(Exception):
    """The suite is behind the stack. That is for its keepers to mend, so it fails only under --complete-table."""


class Cell:
    def __init__(self, name: str) -> None:
        self.name = name
        self.device, precision, sampler = name.split("-")
        self.precision = precision
        self.sampled = sampler == "sampled"
        self.compared_in = precision  # Reading `precision` counts as a test having computed in it.
        self.is_main = (precision, sampler) == ("fp32", "full")  # In which the table runs all its checks.

    def __repr__(self) -> str:
        return f"Cell({self.name!r})"

    @property
    def dtype(self) -> Any:
        """Of inputs and weights. Under autocast they stay float32."""
        import torch

        name = {"fp16": "float16", "bf16": "bfloat16"}.get(self.precision, "float32")
        if not hasattr(torch, name):
            raise NotRun(f"this torch has no {name}")
        return getattr(torch, name)

    def tensor(self, values: Any, requires_grad: bool = False) -> Any:
        import torch

        return torch.tensor(values, dtype=torch.float64).to(self.device, self.dtype).requires_grad_(requires_grad)

    def ids(self, values: Any) -> Any:
        import torch

        return torch.tensor(values, dtype=torch.int64, device=self.device)

    def place(self, module: Any) -> Any:
        return module.to(self.device, self.dtype)

    def autocast(self, enabled: bool = True) -> Any:
        """A whole `amp` test runs inside this, so a test needs it only to turn autocast off."""
        if self.precision != "amp":
            return nullcontext()
        import torch

        if hasattr(torch, "autocast"):
            return torch.autocast(self.device, enabled=enabled)
        if self.device == "cuda" and hasattr(torch.cuda, "amp"):
            return torch.cuda.amp.autocast(enabled=enabled)
        raise NotRun("this torch has no autocast for this device")


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Tests run with one thread, and some code paths need more."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)

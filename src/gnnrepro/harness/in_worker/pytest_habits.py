"""The parts of pytest's behaviour that have to happen where the test runs."""

from __future__ import annotations

import sys
import warnings
from contextlib import contextmanager
from typing import Any, Iterator, Sequence

from gnnrepro.harness.cell import NotRun
from gnnrepro.harness.probes import find_api
from gnnrepro.model.catalogue import Check


class Interruption(BaseException):
    """A breakpoint or a Ctrl-C, on its way past the judging of failures and past Hypothesis."""


def skips() -> tuple[type[BaseException], ...]:
    """What `pytest.skip()` raises, if a test has imported pytest."""
    return (sys.modules["pytest"].skip.Exception,) if "pytest" in sys.modules else ()


def obey_marks(check: Check, *marked: Any) -> None:
    """The test and its module, as imported. Only here does the condition of a `skipif` have a value."""
    read = {"parametrize", *(mark.name for mark in check.variant.marks)}
    for thing in marked:
        found = getattr(thing, "pytestmark", [])
        for mark in found if isinstance(found, (list, tuple)) else [found]:
            if mark.name not in read:
                raise TypeError(f"the mark `{mark.name}` was applied by code. Write it as a decorator of {check.name}")
            conditions = [*mark.args, mark.kwargs.get("condition")] if mark.name == "skipif" else []
            if any(condition and not isinstance(condition, str) for condition in conditions):
                raise NotRun(mark.kwargs.get("reason") or "its `skipif` holds")


@contextmanager
def filtered_warnings(filters: Sequence[Sequence[Any]]) -> Iterator[None]:
    if not filters:
        yield
        return
    with warnings.catch_warnings():
        for action, message, category, module, line in reversed(filters):
            warnings.filterwarnings(action, message, find_api(category), module, line)
        yield

"""Autograd held to finite differences, along a direction that keeps ties tied.

Along it a maximum has one derivative, which every valid subgradient gives, and an invalid one does not.
"""

from __future__ import annotations

import re
from contextlib import contextmanager
from typing import Any, Callable, Collection, Iterator

import torch

from gnnrepro.harness.cases import Case
from gnnrepro.harness.cell import NotRun
from gnnrepro.harness.compare import Comparisons, WrongValueError
from gnnrepro.harness.table.evaluation import Evaluation, Model
from gnnrepro.harness.table.numbers import direction

# The finest comes first. The others are for a library that rounds to float32 on the way.
_STEPS = {torch.float64: (1e-6, 1e-4, 1e-3), torch.float32: (2e-3, 2e-2)}
_TOLERANCE = {torch.float64: 1e-4, torch.float32: 1e-2}
_REFUSAL = re.compile(r"derivative for .* is not implemented|once_differentiable|double backward|tensor to be strided")


@contextmanager
def unless_refused(what: str) -> Iterator[None]:
    """A library that says it lacks a derivative gives no wrong one."""
    try:
        yield
    except RuntimeError as error:
        refusal = _REFUSAL.search(str(error))
        if refusal:
            raise NotRun(f"{what} is refused ({refusal.group()})") from None
        raise


class Differences:
    """Finite differences around one evaluation. The two derivatives share the evaluations on either side."""

    def __init__(self, model: Model, case: Case, centre: Evaluation) -> None:
        self.model, self.case, self.centre = model, case, centre
        self._sides: dict[Any, list[Any]] = {}
        self._directions: dict[str, Any] = {}

    def check_first(self, second_follows: bool) -> bool:
        """Whether the function was smooth enough here to tell."""
        self._second_follows = second_follows
        return self._check("gradient", self.centre.gradients(), self.centre.terms().detach(), 0)

    def check_second(self) -> bool:
        self._second_follows = True
        again = self.model.evaluate(self.case)
        with unless_refused("the second derivative"):
            slope = self._along(again.differentiate(again.terms().sum(), create_graph=True))
            curvature = again.differentiate(slope.sum())
        return self._check("second derivative", curvature, slope.detach(), 1)

    def _check(self, what: str, claimed: dict[str, Any], centre: Any, order: int) -> bool:
        Comparisons.made += 1
        verdict = self._compare(claimed, centre, order, claimed)
        if isinstance(verdict, bool):
            return verdict
        for name in claimed:  # Only now is it worth asking which one.
            alone = self._compare(claimed, centre, order, [name])
            if not isinstance(alone, bool):
                raise WrongValueError(f"the {what} by {name}: {alone}")
        raise WrongValueError(f"the {what}: {verdict}")

    def _compare(self, claimed: dict[str, Any], centre: Any, order: int, names: Collection[str]) -> bool | str:
        """True if they agree, False at a kink, and otherwise how they differ."""
        terms = [(claimed[name] * self._direction(name, self.centre.values[name])).flatten() for name in names]
        joined = torch.cat([torch.zeros(1, dtype=torch.float64), *terms])
        autograd, size, dtype = float(joined.sum()), float(joined.abs().sum()), self.model.dtype
        verdict: bool | str | None = None
        for step in _STEPS[dtype]:
            above, below = (self._side(sign * step, names, order) for sign in (1, -1))
            if above.shape != centre.shape or below.shape != centre.shape:
                return False
            rising, falling = float((above - centre).sum()) / step, float((centre - below).sum()) / step
            measured = (rising + falling) / 2
            noise = 16 * torch.finfo(dtype).eps * max(float(centre.abs().sum()), 1) / step
            allowed = _TOLERANCE[dtype] * max(size, abs(measured), 0.01) + noise
            if abs(measured - autograd) <= allowed:
                return True
            if verdict is None:
                smooth = abs(rising - falling) <= allowed
                verdict = smooth and f"autograd gives a slope of {autograd:.6g}, and differences give {measured:.6g}"
        return verdict or False

    def _side(self, step: float, names: Collection[str], order: int) -> Any:
        key = (step, *names)
        if len(self._sides.get(key, ())) <= order:
            moved = self.model.evaluate(self.case, shift=self._moved(step, names))
            self._sides[key] = [moved.terms().detach()]
            if self._second_follows:
                self._sides[key].append(self._along(moved.gradients()))
        return self._sides[key][order]

    def _moved(self, step: float, names: Collection[str]) -> Callable[[str, Any], Any]:
        return lambda name, values: values + step * self._direction(name, values) if name in names else values

    def _along(self, gradients: dict[str, Any]) -> Any:
        """The terms of the slope in a second direction."""
        leaves = self.centre.values.items()
        terms = [(gradients[name] * self._direction(f"{name}'", values)).flatten() for name, values in leaves]
        return torch.cat([torch.zeros(1, dtype=torch.float64), *terms])

    def _direction(self, name: str, values: Any) -> Any:
        if name not in self._directions:
            self._directions[name] = direction(name, values)
        return self._directions[name]

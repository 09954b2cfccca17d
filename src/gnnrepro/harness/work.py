"""Measuring work by counting it. A clock would make a test depend on the machine."""

from __future__ import annotations

from typing import Any


def elements_in_backward(loss: Any) -> int:
    """Run backward, and count the gradient elements that its steps produce."""
    sizes: list[int] = []
    seen, pending = set(), [loss.grad_fn]
    while pending:
        step = pending.pop()
        if step is not None and step not in seen:
            seen.add(step)
            step.register_hook(lambda made, _: sizes.extend(grad.numel() for grad in made if grad is not None))
            pending += [following for following, _ in step.next_functions]
    loss.backward()
    return sum(sizes)

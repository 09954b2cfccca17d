"""Snapshots: taking one, and holding this stack to one that another stack took."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

from gnnrepro.harness.cell import Cell
from gnnrepro.harness.compare import Comparisons, WrongValueError
from gnnrepro.harness.table import inputs
from gnnrepro.harness.table.entry import Entry
from gnnrepro.harness.table.evaluation import Evaluation, Model
from gnnrepro.harness.table.numbers import numbers
from gnnrepro.harness.table.trial import Trial
from gnnrepro.model.snapshots import Snapshot, numbers_differ


def snapshot(name: str, model: Model, evaluation: Evaluation, with_gradient: bool) -> Snapshot:
    tensors = list(evaluation.tensors)
    # At a tie, two releases may each give a valid subgradient of their own.
    if with_gradient and evaluation.inputs and evaluation.operands.case.features in ("generic", "negative"):
        tensors.append(torch.cat([evaluation.gradients()[leaf].flatten() for leaf in sorted(evaluation.inputs)]))
    shapes = " ".join("x".join(map(str, tensor.shape)) or "scalar" for tensor in evaluation.tensors)
    return Snapshot(name, model.layout, shapes, " ".join(map(_sums, tensors)))


def check_saved(entry: Entry, cell: Cell, saved: Snapshot) -> None:
    """Load the saved weights with the library's own `load_state_dict`, and compute the saved numbers again."""
    cases = {item.name: item.case for item in inputs.pinned(entry, cell)}
    if saved.case not in cases:
        raise ValueError(f"this entry has no pinned case `{saved.case}`")
    model, evaluation = Trial(entry, cell, cases[saved.case]).widest(cell.device, partial(Model, layout=saved.weights))
    Comparisons.made += 1
    with_gradient = len(saved.sums()) > len(saved.shapes.split())
    found = numbers_differ(saved, snapshot(saved.case, model, evaluation, with_gradient))
    if found:
        raise WrongValueError(f"from the saved weights, on the case `{saved.case}`: {found}")


def _sums(tensor: Any) -> str:
    # Three odd constants stand for NaN and the infinities.
    terms = torch.nan_to_num(tensor.detach(), 123.4, 234.5, -345.6) * numbers("snapshot", tensor.shape)
    return f"{float(terms.sum()):.8g} {float(terms.abs().sum()):.8g}"

"""Snapshots: taking one, and holding this stack to one that another stack took."""

from __future__ import annotations

from contextlib import suppress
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
from gnnrepro.model.renames import Renaming, guesses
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
    trial = Trial(entry, cell, cases[saved.case])
    try:
        found = _other_numbers(trial, saved, saved.weights)
    except RuntimeError as error:
        renaming = _verified_renaming(trial, saved) if "state_dict" in str(error) else None
        if renaming:
            raise RuntimeError(f"{renaming.as_line()}\n{error}") from None
        raise
    Comparisons.made += 1
    if found:
        raise WrongValueError(f"from the saved weights, on the case `{saved.case}`: {found}")


def _other_numbers(trial: Trial, saved: Snapshot, layout: str) -> str:
    model, evaluation = trial.widest(trial.cell.device, partial(Model, layout=layout))
    with_gradient = len(saved.sums()) > len(saved.shapes.split())
    return numbers_differ(saved, snapshot(saved.case, model, evaluation, with_gradient))


def _verified_renaming(trial: Trial, saved: Snapshot) -> Renaming | None:
    """The first under which the saved weights load, and give the saved numbers."""
    now = saved._replace(weights=trial.widest(trial.cell.device)[0].layout)
    words = dict(zip(saved.layout(), saved.weights.split()))
    for renaming in guesses(saved.layout(), now.layout()) if saved.numbers else ():
        layout = [f"{name}:{words[renaming.renamed.get(name, name)]}" for name in now.layout()]
        with suppress(RuntimeError):
            if not _other_numbers(trial, saved, " ".join(layout)):
                return renaming
    return None


def _sums(tensor: Any) -> str:
    # Three odd constants stand for NaN and the infinities.
    terms = torch.nan_to_num(tensor.detach(), 123.4, 234.5, -345.6) * numbers("snapshot", tensor.shape)
    return f"{float(terms.sum()):.8g} {float(terms.abs().sum()):.8g}"

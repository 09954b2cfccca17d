"""The recording. On the baseline a value is entered in it, and in a replay the same value is held to that entry."""

from __future__ import annotations

import json
import math
import os
from enum import Enum
from typing import Any, Callable, Mapping, Optional

import torch

from gnnrepro.harness.for_the_gate.script import arrays
from gnnrepro.harness.for_the_gate.script.arrays import FLOORS, Kept
from gnnrepro.harness.for_the_gate.script.containers import Opened, is_dense, open_up
from gnnrepro.model.script_runs import MOST_BYTES_OF_A_TENSOR, RESULT, SOURCE, Difference, Job, Log

# Takes a field, this side's tensor, the one to go on with, and whether the baseline's needed a gradient.
Tap = Callable[[str, Any, Any, bool], Any]
Entry = Optional[Mapping[str, Any]]
_DEEPEST = 6
_ABSENT = object()
# A library's inner values, such as a message for each edge, are large, and serve only to say where a difference began.
_MOST_BYTES_WITHIN = 2**22


class Feed(Enum):
    """What to go on with after a comparison."""

    OWN = "this side's value"
    IF_CLOSE = "the baseline's value, where the two agree: a rounding then cannot tip a ReLU further on"
    RECORDED = "the baseline's value, so that one difference does not spread"
    COPY = "the same, in objects that the script does not hold"


class Ledger:
    def __init__(self, job: Job, log: Log) -> None:
        self.job, self.log = job, log
        self.store = arrays.Store(os.path.join(job.recording, "arrays"), job.replays)
        self.index = os.path.join(job.recording, "index.json")
        self.entries: dict[str, Any] = {}
        self.floor = 0.0  # Of the arithmetic in use, which may be coarser than a tensor's dtype.
        self.device: Any = "cpu"
        self.unfed = 0  # Counts the recorded values that could not be put in place of this side's.
        if job.replays:
            with open(self.index, encoding="utf-8") as file:
                self.entries = json.load(file)

    def close(self) -> None:
        if not self.job.replays:
            with open(self.index, "w", encoding="utf-8") as file:
                file.write(json.dumps(self.entries))

    def has(self, call: str, kind: str, field: str = "") -> bool:
        return f"{call}|{kind}|{field}" in self.entries

    def hold(
        self, call: str, kind: str, value: Any, feed: Feed = Feed.OWN, tap: Tap | None = None, field: str = ""
    ) -> Any:
        key = f"{call}|{kind}|{field}"
        walk = _Walk(self, call, kind, feed, tap)
        try:
            if not self.job.replays:
                self.entries[key], value = walk.enter(value, field, 0, tap is not None)
            elif key in self.entries:
                value = walk.compare(value, self.entries[key], field, tap is not None)
        except Exception as error:  # A kind of tensor that we do not know must not end the script.
            self.unfed += self.job.replays
            self.log.note(f"The {kind} of {self.log.calls[call].path}: it could not be read ({first_line(error)})")
            return value
        if walk.tensors and kind not in self.log.compared.setdefault(call, []):
            self.log.compared[call].append(kind)
        return value

    def differs_since(self, count: int, *kinds: str) -> bool:
        return any(each.kind in kinds and each.error > each.floor for each in self.log.differences[count:])


class _Walk:
    def __init__(self, ledger: Ledger, call: str, kind: str, feed: Feed, tap: Tap | None) -> None:
        self.ledger, self.call, self.kind, self.feed, self.tap = ledger, call, kind, feed, tap
        self.insists = feed in (Feed.RECORDED, Feed.COPY)
        self.tensors = 0

    def enter(self, value: Any, field: str, depth: int, taps: bool) -> tuple[Entry, Any]:
        if is_dense(value):
            is_within = (self.feed is Feed.IF_CLOSE and self.kind != RESULT) or self.kind == SOURCE
            kept = self.ledger.store.keep(value, _MOST_BYTES_WITHIN if is_within else MOST_BYTES_OF_A_TENSOR)
            self.tensors += 1
            if not kept.is_whole and not is_within:
                self.ledger.log.note("Tensors too large for the recording: a sample of each was compared")
            return {"tensor": kept}, self._handed_on(field, value, value, value.requires_grad, taps)
        if value is None or type(value) in (bool, int, float):
            return {"literal": value}, value
        opened = _opened(value) if depth < _DEEPEST else None
        if opened is None:
            return None, value
        taps = taps and (opened.is_plain or self.feed is Feed.COPY)
        found = {
            label: self.enter(part, _joined(field, label), depth + 1, taps) for label, part in opened.parts.items()
        }
        entries = {label: entry for label, (entry, _) in found.items() if entry}
        return {"parts": entries}, self._remade(value, opened, {label: new for label, (_, new) in found.items()})

    def compare(self, value: Any, entry: Entry, field: str, taps: bool) -> Any:
        if entry is None:
            return value
        if "tensor" in entry:
            return self._compare_tensor(value, Kept(*entry["tensor"]), field, taps)
        if "literal" in entry:
            return self._compare_literal(value, entry["literal"], field)
        opened = None if value is _ABSENT else _opened(value)
        if opened is None:
            self._note(field, math.inf, 0, f"is {_in_words(value)}, which it was not", True)
            self.ledger.unfed += self.insists
            return value
        taps = taps and (opened.is_plain or self.feed is Feed.COPY)
        new = dict(opened.parts)
        for label, part in entry["parts"].items():
            new[label] = self.compare(new.get(label, _ABSENT), part, _joined(field, label), taps)
        return self._remade(value, opened, {label: part for label, part in new.items() if part is not _ABSENT})

    def _compare_literal(self, value: Any, was: Any, field: str) -> Any:
        if value is _ABSENT and was is None:
            return value
        now = value.item() if type(value).__module__ == "numpy" and not value.shape else value
        if isinstance(was, float) and isinstance(now, (int, float)) and math.isfinite(was - now):
            error, floor = abs(now - was) / (abs(was) or 1e-3), FLOORS["float32"]
        else:
            is_same = type(now) in (bool, int, float, type(None)) and (now == was or repr(now) == repr(was))
            error, floor = 0 if is_same else math.inf, 0
        self._note(field, error, floor, f"was {was}, and is {_in_words(now)}", value is _ABSENT)
        return was if error and self.insists else value

    def _compare_tensor(self, value: Any, kept: Kept, field: str, taps: bool) -> Any:
        ledger, is_tensor = self.ledger, is_dense(value)
        if kept.offset < 0:
            return value
        saved = ledger.store.load(kept)
        floor = max(FLOORS[kept.dtype], ledger.floor) if kept.dtype in FLOORS else 1e-4 * ("complex" in kept.dtype)
        if is_tensor:
            error, words, may_be_harmless = arrays.gap_between(kept, saved, value)
            may_be_harmless |= (
                not kept.is_whole and not floor and list(value.shape) == kept.shape
            )  # A sample has no order.
            self.tensors += 1
        else:
            error, words, may_be_harmless = math.inf, f"was a tensor, and is {_in_words(value)}", value is _ABSENT
        self._note(field, error, floor, words, may_be_harmless)
        wanted = self.insists or (self.feed is Feed.IF_CLOSE and error <= floor)
        shakes = ledger.job.control and floor and taps and self.kind != RESULT
        if wanted and not kept.is_whole:
            ledger.unfed += error > floor
        elif wanted and (shakes or error > (0 if taps else floor)):
            saved = arrays.jittered(saved, ledger.job.control) if shakes else saved
            fed = saved.to(value.device if is_tensor else ledger.device)
            fed = fed.to(value.dtype) if is_tensor and not floor and not value.is_floating_point() else fed
            return self._handed_on(field, value, fed, kept.requires_grad, taps)
        return self._handed_on(field, value, value, kept.requires_grad, taps) if is_tensor else value

    def _handed_on(self, field: str, own: Any, fed: Any, needs_gradient: bool, taps: bool) -> Any:
        if self.feed is Feed.COPY:
            own = own.detach() if own is fed and own.requires_grad else fed
            fits = arrays.bytes_of(own) <= MOST_BYTES_OF_A_TENSOR
            own = fed = own.clone() if fits and type(own) is torch.Tensor else own
        return self.tap(field, own, fed, needs_gradient) if taps and self.tap else fed

    def _remade(self, value: Any, opened: Opened, new: dict[str, Any]) -> Any:
        if self.feed is not Feed.COPY and all(part is opened.parts.get(label, _ABSENT) for label, part in new.items()):
            return value
        try:
            return opened.remake(new)
        except Exception:  # Such as a graph with other types.
            self.ledger.unfed += self.ledger.job.replays
            return value

    def _note(self, field: str, error: float, floor: float, words: str, may_be_harmless: bool) -> None:
        if error > floor / 16:  # A control's smaller errors set the tolerance.
            found = Difference(self.call, self.kind, field, error, floor, words, may_be_harmless)
            self.ledger.log.differences.append(found)


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


def _opened(value: Any) -> Opened | None:
    try:
        return open_up(value)
    except Exception:  # It is passed on as it is, like any object that we do not know.
        return None


def _joined(field: str, label: str) -> str:
    return f"{field}.{label}" if field else label


def _in_words(value: Any) -> str:
    if value is None or type(value) in (bool, int, float):
        return str(value)
    return "absent" if value is _ABSENT else f"a {type(value).__name__}"

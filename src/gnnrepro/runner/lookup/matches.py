"""From a text to the reports that it fits, best first."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from gnnrepro.model import results
from gnnrepro.model.catalogue import Module
from gnnrepro.model.packages import PYG_EXTENSIONS
from gnnrepro.model.record import Symptom
from gnnrepro.runner.lookup import word_search
from gnnrepro.runner.lookup.evidence import CONTEXT, LIKELY, POSSIBLE, Evidence, matched_text, weigh
from gnnrepro.runner.lookup.mismatches import Mismatch, mismatch_in
from gnnrepro.runner.lookup.tracebacks import WARNING, Event, events_in

_LONGEST_DESCRIPTION = 20_000
_EVENTS_REMEMBERED, _MISMATCHES_SHOWN = 2000, 10


@dataclass(frozen=True)
class Match:
    module: Module
    confidence: str
    why: str
    symptoms: tuple[Symptom, ...]  # Those that fit.
    seen: str = ""  # The line of the user's text.


@dataclass
class Explanation:
    matches: list[Match] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
    last_error: str = ""
    is_empty: bool = False


@dataclass(frozen=True)
class _Hit:
    event: Event
    evidence: Evidence
    symptom: Symptom
    length: int  # Of the text that the pattern matched: a longer one is more specific.


class _Reading:
    """What is kept of a text. It grows with the number of reports, and not with the text."""

    def __init__(self, reports: Mapping[str, Module]) -> None:
        self.reports = reports
        self.symptoms = [(each, symptom) for each in reports.values() if each.bug for symptom in each.bug.symptoms]
        self.hits: dict[str, dict[object, _Hit]] = {}
        self.mismatches: dict[Mismatch, Event] = {}
        self.warned: dict[str, Event] = {}
        self.context: set[str] = set()
        self.start = ""
        self.last_error = ""
        self._seen: set[int] = set()

    def watch(self, blocks: Iterable[str]) -> Iterator[str]:
        for block in blocks:
            self.start += (block if self.start else block.lstrip())[: _LONGEST_DESCRIPTION + 1 - len(self.start)]
            self.context.update(key for key, signs in CONTEXT.items() if any(sign in block for sign in signs))
            yield block

    def take(self, event: Event) -> None:
        if event.kind != WARNING and (event.type or event.kind == results.CRASH):
            self.last_error = str(event)
        if event.kind == WARNING:
            del event.lines[3:]
        if self._is_repeat(event):
            return
        if len(self.mismatches) < _MISMATCHES_SHOWN and (mismatch := mismatch_in(event)):
            self.mismatches.setdefault(mismatch, event)
        for module, symptom in self.symptoms:
            if (matched := matched_text(symptom, event)) is not None:
                hit = _Hit(event, weigh(module, symptom, event, matched), symptom, len(matched))
                self.hits.setdefault(module.report, {}).setdefault((symptom, hit.evidence, bool(event.frames)), hit)
        for name, module in self.reports.items() if event.kind == WARNING else ():
            if module.bug and any(re.search(pattern, event.message) for pattern in module.bug.warns):
                self.warned.setdefault(name, event)

    def _is_repeat(self, event: Event) -> bool:
        if len(self._seen) >= _EVENTS_REMEMBERED:
            self._seen.clear()
        # The lines after a warning are mostly the log's own, and a counter in it changes nothing.
        message = re.sub(r"\d+", "", event.lines[0]) if event.kind == WARNING else event.message
        key = hash(
            (event.type, message, event.whole, *((each.path, each.function, each.code) for each in event.frames))
        )
        is_repeat = key in self._seen
        self._seen.add(key)
        return is_repeat


def explain(blocks: Iterable[str], reports: Mapping[str, Module]) -> Explanation:
    reading = _Reading(reports)
    for event in events_in(reading.watch(blocks)):
        reading.take(event)
    is_description = not reading.last_error and len(reading.start) <= _LONGEST_DESCRIPTION
    if is_description and not reading.hits and not reading.mismatches:  # It may be a message without its type.
        reading.take(Event(results.RAISED, "", reading.start.split("\n")))

    found = [*_from_events(reading), *_from_mismatches(reading)]
    for name, event in reading.warned.items():
        found.append(_whole_report(reports[name], POSSIBLE, "this warning announces it", str(event)))
    if is_description and not found and not reading.mismatches:
        described = word_search.search(reading.start, reports.values())
        found = [_whole_report(module, POSSIBLE, "its record has these words") for module in described]
    best: dict[str, Match] = {}
    for match in sorted(found, key=lambda match: match.confidence != LIKELY):
        best.setdefault(match.module.report, match)
    return Explanation(list(best.values()), list(reading.mismatches), reading.last_error, not reading.start)


def _from_events(reading: _Reading) -> list[Match]:
    ranked = []
    for name, by_kind in reading.hits.items():
        # A log repeats an error without its frames, which must not bring back a report that they ruled out.
        hits = [hit for hit in by_kind.values() if hit.event.frames] or list(by_kind.values())
        hits = [hit for hit in hits if hit.evidence.confidence]
        if not hits:
            continue
        rank, best = min(((_rank(reading, name, hit), hit) for hit in hits), key=lambda pair: pair[0])
        evidence = best.evidence.given(reading.context)
        symptoms = tuple(dict.fromkeys(hit.symptom for hit in hits))
        ranked.append(
            (rank, Match(reading.reports[name], evidence.confidence, evidence.why, symptoms, str(best.event)))
        )
    return [match for _, match in sorted(ranked, key=lambda pair: pair[0])]


def _rank(reading: _Reading, name: str, hit: _Hit) -> tuple[int, ...]:
    said = word_search.terms_of(" ".join([hit.event.lines[0], *(frame.words for frame in hit.event.frames)]))
    own_words = word_search.terms_of(name.replace("_", " "))
    return (
        hit.evidence.given(reading.context).confidence != LIKELY,
        hit.event.kind == WARNING,
        not hit.evidence.needs,
        -hit.length,
        -len(said & own_words),
    )


def _from_mismatches(reading: _Reading) -> Iterator[Match]:
    """PyG's extensions all load in the same way, so the report of one stands for all."""
    for mismatch, event in reading.mismatches.items():
        if mismatch.package in PYG_EXTENSIONS and mismatch.built_for == "torch":
            for module in reading.reports.values():
                if module.bug and module.bug.breaks_import in PYG_EXTENSIONS:
                    yield _whole_report(module, LIKELY if event.frames else POSSIBLE, mismatch.cause, str(event))


def _whole_report(module: Module, confidence: str, why: str, seen: str = "") -> Match:
    assert module.bug
    return Match(module, confidence, why, tuple(module.bug.symptoms), seen)

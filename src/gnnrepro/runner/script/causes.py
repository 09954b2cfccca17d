"""Which recorded report explains what a script showed: its versions, its symptom and its trigger all have to fit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gnnrepro.model import results
from gnnrepro.model import script_runs as kinds
from gnnrepro.model.catalogue import Module, read_bugs, read_reports
from gnnrepro.model.script_runs import Log
from gnnrepro.runner.lookup.evidence import LIKELY
from gnnrepro.runner.lookup.matches import explain
from gnnrepro.runner.project.conditions import holds
from gnnrepro.runner.project.files import Place
from gnnrepro.runner.project.library_index import canonical
from gnnrepro.runner.project.meetings import symptoms_of, triggers_of
from gnnrepro.runner.script.divergences import GRADIENT, INPUT, OUTPUT, WEIGHTS, Divergence
from gnnrepro.runner.script.sightings import Sighting, of_calls, of_uses

Packages = Mapping[str, str]
# A record does not say which kind of number is wrong, and its title does.
_TITLES = {
    "": r"second derivative|twice differenti",
    WEIGHTS: r"checkpoint|state_dict|saved (weights|model)",
    GRADIENT: r"gradient|backward|not trained|untrained",
}


class Cause(NamedTuple):
    module: Module
    is_fixed: bool = False  # The baseline has the bug, and the candidate does not.
    condition: str = ""  # What else has to hold, which the run does not show.
    places: Sequence[Place] = ()

    def __str__(self) -> str:
        change = ", which the candidate fixes" * self.is_fixed
        return f"{self.module.labelled()}{change}{f', if {self.condition}' * bool(self.condition)}: {self.module.title}"


def places_of(texts: Iterable[str]) -> list[Place]:
    parts = (text.rpartition(":") for text in texts)
    return [Place(file, 0, int(line)) for file, _, line in parts if line.isdigit()]


def of_failure(text: str, log: Log, before: Packages, after: Packages) -> tuple[list[Cause], str]:
    """As `gnnrepro explain` answers, with what the run adds to the text; and its advice on a binary mismatch."""
    found = explain([text + "\n"], read_reports())
    seen = {
        *re.findall(r"\w+", text),
        *(name.rpartition(".")[2] for name in (*log.reached, *(use.name for use in log.uses))),
    }
    causes = []
    for match in (match for match in found.matches if match.seen):
        had, has = (any(symptom.applies(packages) for symptom in match.symptoms) for packages in (before, after))
        is_used = any(api.partition("(")[0].rpartition(".")[2] in seen for api in match.module.affects)
        if has and (is_used or match.confidence == LIKELY):
            is_sure = match.confidence == LIKELY or not had
            causes.append(Cause(match.module, condition="" if is_sure else "more than the message is alike"))
    return causes, " ".join(f"{each.cause}. {each.advice}" for each in found.mismatches)


def of_divergence(found: Divergence, logs: Sequence[Log], before: Packages, after: Packages) -> list[Cause]:
    """The surest first."""
    is_layers = found.what != INPUT and any(
        name.startswith(kinds.LIBRARIES) for each in found.calls for name in each.classes
    )
    sightings = of_calls(found.calls) if found.what != INPUT else []
    if not is_layers and not found.moved:  # Code of the user's own made it, with the functions that it calls.
        sightings += [
            each
            for each in of_uses(logs)
            if not each.is_layer and (found.what != INPUT or found.maker or not each.is_in_a_model)
        ]
    causes = [
        cause
        for module in read_bugs().values()
        if _is_about(module, found.what)
        for cause in _meetings(module, sightings, logs, before, after, found.what)
    ]
    if found.moved and not found.is_verified:  # A layer may gain or lose weights because it computes another thing.
        others = (module for module in read_reports().values() if _is_about(module, OUTPUT))
        met = (cause for module in others for cause in _meetings(module, sightings, logs, before, after, OUTPUT))
        causes += [cause for cause in met if not cause.condition]
    best = {cause.module.report: cause for cause in sorted(causes, key=lambda cause: not cause.condition)}
    return sorted(best.values(), key=lambda cause: (bool(cause.condition), cause.module.report))


def breaks_met(logs: Sequence[Log], before: Packages, after: Packages) -> dict[str, list[Place]]:
    met: dict[str, list[Place]] = {}
    sightings = of_uses(logs)
    for module in (module for module in read_bugs().values() if module.bug and module.bug.on_purpose):
        for cause in _meetings(module, sightings, logs, before, after, ""):
            if not cause.condition and not cause.is_fixed:
                met.setdefault(module.report, []).extend(cause.places)
    return met


def _is_about(module: Module, what: str) -> bool:
    subject = next((kind for kind, words in _TITLES.items() if re.search(words, module.title, re.I)), OUTPUT)
    return subject == (OUTPUT if what == INPUT else what)


def _meetings(
    module: Module, sightings: Sequence[Sighting], logs: Sequence[Log], before: Packages, after: Packages, what: str
) -> Iterator[Cause]:
    assert module.bug
    for trigger in triggers_of(module.bug):
        symptoms = [
            each
            for each in symptoms_of(trigger, module.bug)
            if what in ("", WEIGHTS) or each.kind == results.WRONG_VALUE
        ]
        had, has = (any(each.applies(packages, logs[-1].cell) for each in symptoms) for packages in (before, after))
        if had == has:
            continue
        apis, beside = set(map(canonical, trigger.apis)), set(map(canonical, trigger.beside))
        if beside and not any(beside & each.names for each in of_uses(logs)):
            continue
        for sighting in (
            each for each in sightings if apis & each.names and each.names.isdisjoint(map(canonical, trigger.but))
        ):
            truth = holds(trigger.when, sighting.facts)
            # A script calls many functions, so one of them is blamed only on some evidence.
            is_shown = (truth and (trigger.when or not trigger.data)) or module.bug.on_purpose or sighting.is_blamed
            if truth is not False and is_shown:
                condition = " and ".join(filter(None, ["" if truth else f"`{trigger.when}`", trigger.data]))
                yield Cause(module, had, condition, places_of([sighting.place]))

"""Where a project's code meets a report's triggers, whatever the versions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from packaging.version import Version

from gnnrepro.model.packages import framework_of, package_name, satisfies
from gnnrepro.model.record import Bug, Symptom
from gnnrepro.model.triggers import Trigger
from gnnrepro.runner.project.conditions import Truth, holds
from gnnrepro.runner.project.evaluation import Evaluator, NeedsCaller
from gnnrepro.runner.project.facts import FactsOfUse, Ranking
from gnnrepro.runner.project.guards import is_guarded
from gnnrepro.runner.project.library_index import Signature, canonical, is_class
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.scopes import Expression, Scope
from gnnrepro.runner.project.uses import Kind, Use
from gnnrepro.runner.project.values import Call

_MOST_CALL_CHAINS = 64
_UNSTATED = "its input is of the kind that the report describes"


@dataclass(frozen=True)
class Meeting:
    """`is_certain` if every part of the trigger is in the source, and `in_sight` if some part is."""

    trigger: Trigger
    use: Use
    at: Expression
    is_certain: bool
    in_sight: bool
    through: Sequence[Expression] = ()  # The project's calls that pass the arguments on.


def symptoms_of(trigger: Trigger, bug: Bug) -> list[Symptom]:
    return [symptom for symptom in bug.symptoms if trigger.label in ("", symptom.label)]


def triggers_of(bug: Bug) -> Sequence[Trigger]:
    apis = [api.partition("(")[0] for api in bug.affects or bug.apis if framework_of(api)]
    return bug.triggers or ([Trigger(apis, data=_UNSTATED)] if apis else [])


def meetings(bug: Bug, reading: Reading) -> Iterator[Meeting]:
    if not bug.triggers and (bug.breaks_import or bug.everywhere):
        yield from _imports_that_meet(bug, reading)
        return
    for trigger in triggers_of(bug):
        if trigger.beside and not any(reading.uses.of(api) for api in trigger.beside):
            continue
        for api in trigger.apis:
            ranking = _ranking(package_name(api.partition(".")[0]), symptoms_of(trigger, bug), bug.on_purpose)
            for use in reading.uses.of(api):
                if _is_of_the_right_kind(use, trigger) and set(use.names).isdisjoint(map(canonical, trigger.but)):
                    yield from _meeting(trigger, api, use, ranking, reading)


def _imports_that_meet(bug: Bug, reading: Reading) -> Iterator[Meeting]:
    libraries = {bug.breaks_import} if bug.breaks_import else {name for each in bug.symptoms for name in each.on}
    libraries = (libraries & {"dgl", "torch-geometric"}) or libraries
    for use in reading.uses.imports:
        if package_name(use.path.partition(".")[0]) in libraries:
            is_certain = bool(bug.breaks_import) and not is_guarded(use.at)
            yield Meeting(Trigger(use.path), use, use.at, is_certain, bug.everywhere)


def _is_of_the_right_kind(use: Use, trigger: Trigger) -> bool:
    if re.search(r"\b(defines|accepts)\(", trigger.when):
        return use.kind is Kind.SUBCLASS
    if "uncalled(" in trigger.when:
        return use.kind is Kind.READ
    if use.kind is Kind.READ:  # A property, or a function that is handed on.
        return not trigger.when and not is_class(use.path)
    return use.kind is Kind.CALL


def _ranking(package: str, symptoms: Sequence[Symptom], on_purpose: bool) -> Ranking:
    """A bug is met with the signature of a release that has it, and a break with that of a release before it."""

    @cache
    def rank(signature: Signature) -> tuple[bool, list[int]]:
        ranges = [{package: symptom.on.get(package, "")} for symptom in symptoms]
        shows = {release: any(satisfies({package: release}, each) for each in ranges) for release in signature.releases}
        meant = [release for release, has_it in shows.items() if has_it != on_purpose]
        return not meant, [-part for part in Version((meant or signature.releases)[-1]).release]

    return rank


def _meeting(trigger: Trigger, api: str, use: Use, ranking: Ranking, reading: Reading) -> Iterator[Meeting]:
    asks_later = "call." in trigger.when
    is_whole = use.is_sure and not (trigger.data or trigger.beside) and not is_guarded(use.at)
    is_whole &= use.kind is not Kind.READ or is_class(use.path.rpartition(".")[0])
    later_calls: Sequence[tuple[Call | None, bool]] = reading.uses.later_calls(use) if asks_later else []
    for later, is_sure in later_calls or [(None, True)]:
        can_be_certain = is_whole and is_sure and not (later and is_guarded(later.at))
        best = None
        for truth, facts, chosen in _in_each_call_chain(trigger.when, api, use, later, ranking, reading):
            if truth is not False:
                at = facts.place_of(trigger.when)
                through = [call.at for call in chosen.values() if call and truth]
                found = Meeting(
                    trigger, use, at, bool(truth) and can_be_certain, facts.has_in_sight(trigger.when), through
                )
                best = max(best or found, found, key=lambda each: (each.is_certain, each.in_sight))
                if best.is_certain or (best.in_sight and not can_be_certain):
                    break
        if best:
            yield best


def _in_each_call_chain(
    condition: str, api: str, use: Use, later: Call | None, ranking: Ranking, reading: Reading
) -> Iterator[tuple[Truth, FactsOfUse, Mapping[Scope, Call | None]]]:
    """A condition on two parameters has to be met by one caller, and not by two together."""
    at_once = FactsOfUse(api, use, later, ranking, reading.evaluator)
    truth = holds(condition, at_once)
    if truth is False or (truth is None and not at_once.shows_a_value):  # Then no one caller can say more.
        yield truth, at_once, {}
        return
    chains: list[dict[Scope, Call | None]] = [{}]
    for chosen in chains:
        facts = FactsOfUse(api, use, later, ranking, Evaluator(reading.modules, reading.callers, chosen))
        try:
            yield holds(condition, facts), facts, chosen
        except NeedsCaller as needed:
            choices = reading.callers.choices(needed.function)
            room = max(_MOST_CALL_CHAINS - len(chains), 0)
            chains += [
                {**chosen, needed.function: call}
                for call in (choices if len(choices) <= room else [*choices[:room], None])
            ]

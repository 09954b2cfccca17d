"""What a run showed of one use of a library, in the words of a trigger's condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gnnrepro.model.script_runs import Call, Log
from gnnrepro.runner.project.library_index import canonical, lineage, member_names
from gnnrepro.runner.project.values import NONE, UNKNOWN, Library, Literal, Vague, Value, Values, just, literal

_MODULE = "torch.nn.modules.module.Module"


@dataclass(frozen=True)
class Sighting:
    """A call of a function, or of a layer or transform together with the arguments that it was made with."""

    names: frozenset[str]
    place: str
    arguments: Mapping[str, Any] | None  # None where they were not seen.
    later: Mapping[str, Any] | None = None
    is_discarded: bool = False
    is_layer: bool = False
    is_in_a_model: bool = False
    is_blamed: bool = False  # The difference was seen to begin in this very call.

    def facts(self, text: str) -> Values:
        question, _, argument = text.removesuffix(")").partition("(")
        subject = argument or question
        name, given = subject.removeprefix("call."), self.later if subject.startswith("call.") else self.arguments
        if name == "discarded":
            return literal(self.is_discarded and (self.later is not None) == subject.startswith("call."))
        if given is None or question in ("defines", "accepts", "uncalled") or name == "unpacked":
            return UNKNOWN
        value = _value(given.get(name))
        if question == "given":  # A default cannot be told from the same value passed.
            return literal(False) if name not in given else UNKNOWN
        if question == "len":
            is_list = isinstance(value, Literal) and value.kind is tuple
            return literal(len(given[name])) if is_list else NONE if isinstance(value, Literal) else UNKNOWN
        return just(value)


def of_calls(calls: Sequence[Call]) -> list[Sighting]:
    return [
        Sighting(
            frozenset(map(canonical, each.classes)),
            each.place,
            each.built_with or None,
            each.called_with or None,
            is_blamed=True,
        )
        for each in calls
    ]


def of_uses(logs: Sequence[Log]) -> list[Sighting]:
    uses = [use for log in logs for use in log.uses]
    made_with: dict[str, list[Mapping[str, Any]]] = {}
    for use in (use for use in uses if use.name in use.classes[:1]):
        made_with.setdefault(use.name, []).append(use.arguments)
    sightings = []
    for use in uses:
        method, owner = use.name.rpartition(".")[2], use.classes[0] if use.classes else ""
        classes = frozenset(map(canonical, use.classes))
        rest = (use.is_discarded, _MODULE in use.classes, use.is_in_a_model)
        if method == "__call__":
            alike = all(each == made_with[owner][0] for each in made_with.get(owner, ()))
            made = made_with[owner][0] if owner in made_with and alike else None
            sightings.append(Sighting(classes, use.place, made, use.arguments, *rest))
        else:
            names = (
                classes if use.name == owner else {*lineage(use.name), *(member_names(owner, method) if owner else ())}
            )
            is_seen = bool(use.arguments or use.classes)
            sightings.append(Sighting(frozenset(names), use.place, use.arguments if is_seen else None, None, *rest))
    return sightings


def _value(seen: Any) -> Value:
    if isinstance(seen, dict):
        return Library(seen["name"], "") if "name" in seen else Vague.SOMETHING
    return Literal(tuple, tuple(map(_value, seen))) if isinstance(seen, list) else Literal(type(seen), seen)

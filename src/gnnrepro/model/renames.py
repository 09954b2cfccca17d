"""Guesses at how a release renamed a layer's weights. A guess counts once it has loaded and given the same numbers."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice, product
from typing import Mapping, NamedTuple

_GUESSES, _CONSIDERED = 6, 2000
_VERIFIED = "they load, and give the same numbers, once renamed: "


class Renaming(NamedTuple):
    renamed: dict[str, str]  # From each new key to the old one, since one weight may become two.
    dropped: list[str]

    def __str__(self) -> str:
        moves = [f"{old} -> {new}" for new, old in self.renamed.items()]
        return ", ".join([*moves, *(f"drop {old}" for old in self.dropped)])

    def as_line(self) -> str:
        """For a test's message, which is all that reaches the gate from a stack."""
        return _VERIFIED + json.dumps(self)

    @staticmethod
    def in_message(message: str) -> Renaming | None:
        with suppress(ValueError, TypeError):
            return Renaming(*json.loads(message.partition(_VERIFIED)[2].partition("\n")[0]))
        return None


def why_not_loaded(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    """Each argument gives the shapes by key."""
    causes = {
        "unexpected": [name for name in old if name not in new],
        "missing": [name for name in new if name not in old],
        "of another shape": [name for name in old if old[name] != new.get(name, old[name])],
    }
    return "; ".join(f"{cause}: {', '.join(names)}" for cause, names in causes.items() if names)


def guesses(old: Mapping[str, object], new: Mapping[str, object]) -> list[Renaming]:
    """The likeliest first. There is none if a weight is new, or has another shape."""
    if any(old[name] != new.get(name, old[name]) for name in old):
        return []
    missing, left = [name for name in new if name not in old], [name for name in old if name not in new]
    choices = [
        sorted((each for each in left if old[each] == new[name]), key=lambda each: -_likeness(each, name))
        for name in missing
    ]
    chosen = sorted(
        islice(product(*choices), _CONSIDERED),
        key=lambda sources: (-len(set(sources)), -sum(map(_likeness, sources, missing))),
    )
    return [
        Renaming(dict(zip(missing, sources)), [name for name in left if name not in sources])
        for sources in chosen[:_GUESSES]
    ]


@lru_cache(maxsize=None)
def _likeness(old: str, new: str) -> float:
    letters = [re.sub(r"[\W_]", "", name) for name in (old, new)]
    return (old.split(".")[-1] == new.split(".")[-1]) + SequenceMatcher(None, letters[0], letters[1], False).ratio()

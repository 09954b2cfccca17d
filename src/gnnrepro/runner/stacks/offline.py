"""Working with no network: what was asked of a channel or an index before is answered from the cache."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.files import write_json
from gnnrepro.runner.stacks import cache
from gnnrepro.runner.stacks.recipe import digest_of
from gnnrepro.runner.text_files import read_stored

T = TypeVar("T")
VARIABLE = "GNNREPRO_OFFLINE"


class NotFetched(CannotTell):
    """Only the network could supply it."""


def is_offline() -> bool:
    return os.environ.get(VARIABLE, "").lower() not in ("", "0", "false", "no")


def need_network(what: str) -> None:
    if is_offline():
        raise NotFetched(f"offline, and {cache.cache_folder()} lacks {what}.")


def remembered(what: str, question: object, ask: Callable[[], T], *, lasting: bool = False) -> T:
    """`ask`'s answer, which must be JSON. It is asked each time that there is a network, unless it is `lasting`."""
    answer = _recall(question) if lasting or is_offline() else None
    if answer is None:
        need_network(what)
        _remember(question, answer := ask())
    return cast(T, answer)


def built_daily(key_on: Callable[[str], str], name: str, build: Callable[[Path], dict[str, Any]]) -> cache.Built:
    """For "whatever is newest": built once a day, and offline the last one that was."""
    if is_offline():
        return cache.get_or_build(key_on(_recall(key_on("")) or "offline"), name, build)
    today = str(date.today())
    built = cache.get_or_build(key_on(today), name, build)
    _remember(key_on(""), today)
    return built


def built_from(
    sources: list[str], key_on: Callable[[str], str], name: str, build: Callable[[Path], dict[str, Any]], *, daily: bool
) -> cache.Built:
    """Other sources make another stack. A machine with no network may lack the settings of the one that fetched."""

    def key(day: str) -> str:
        return digest_of([key_on(day), sources]) if sources else key_on(day)

    question = ["last fetched", key_on("")]
    try:
        built = built_daily(key, name, build) if daily else cache.get_or_build(key(""), name, build)
    except CannotTell:
        if is_offline() and (fetched := cache.find(_recall(question) or key_on(""))):
            return cache.get_or_build(fetched.key, name, build)
        raise
    if not is_offline() and _recall(question) != built.key:
        _remember(question, built.key)
    return built


def _file(question: object) -> Path:
    return cache.downloads("answers") / f"{digest_of(question)}.json"


def _recall(question: object) -> Any:
    with suppress(BadInput):
        return read_stored(_file(question), "cached answer").get("answer")
    return None


def _remember(question: object, answer: object) -> None:
    with suppress(BadInput):  # A cache that others share may be read-only.
        write_json(_file(question), {"format": 1, "answer": answer})

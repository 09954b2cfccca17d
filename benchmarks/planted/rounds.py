"""Which tests of the default run are likely to meet a fault. A poor guess can lower the rate, and never raise it."""

import re
from collections.abc import Callable, Iterable

from gnnrepro.model.results import NOT_RUN, Result

from .faults import Fault
from .witness.calls import apis_in

BY_ID, BY_SOURCE, WHOLE = "by id", "by source", "whole gate"
_FRAMEWORK_WORDS = {"dgl": "dgl", "torch_geometric": "pyg"}
# Every layer or transform has these, or every graph is one.
_TELLS_NOTHING = {"init", "call", "forward", "backward", "message", "aggregate", "update", "edgeupdate", "dglgraph"}


def squashed(text: str) -> str:
    return text.lower().replace("_", "")


def names_of(fault: Fault) -> set[str]:
    return {squashed(name) for name in (*fault.function.split("."), *apis_in(fault.witness))} - _TELLS_NOTHING


def likely_tests(fault: Fault, tests: Iterable[Result], source_of: Callable[[str], str]) -> dict[str, list[str]]:
    """Test ids for each round, none of them twice."""
    names = names_of(fault)
    ids = [test.id for test in tests if test.outcome != NOT_RUN and test.cell.startswith("cpu-fp32")]
    ids = [test_id for test_id in ids if not _of_other_framework(test_id, fault.package)]
    by_id = [test_id for test_id in ids if any(name in squashed(test_id) for name in names)]
    modules = {test_id.partition("::")[0] for test_id in ids}
    mentioning = {module for module in modules if names & set(re.findall(r"\w+", squashed(source_of(module))))}
    by_source = [test_id for test_id in ids if test_id.partition("::")[0] in mentioning and test_id not in by_id]
    return {BY_ID: by_id, BY_SOURCE: by_source}


def _of_other_framework(test_id: str, package: str) -> bool:
    named = {word for word in _FRAMEWORK_WORDS.values() if word in test_id.lower()}
    return bool(named) and _FRAMEWORK_WORDS[package] not in named

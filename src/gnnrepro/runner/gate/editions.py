"""When each test joined the suite. Edition 0 is release 0.1.0, and `test_ids/N.json` lists what edition N added."""

import json
from functools import cache
from pathlib import Path

from gnnrepro.model.ids import parse_id
from gnnrepro.model.results import Run
from gnnrepro.model.suite import TEST_FOLDERS

FOLDER = Path(__file__).with_name("test_ids")


def edition_of(test_id: str) -> int:
    """A test that no list has belongs to the next edition. One that is not the suite's, as a user's, to the first."""
    parts = parse_id(test_id)
    if parts.is_users or not parts.path.startswith(TEST_FOLDERS):
        return 0
    return listed_tests().get(parts.for_pytest, next_edition())


def edition_of_module(path: str) -> int:
    return _listed_modules().get(path, next_edition())


def shared_edition(*runs: Run) -> int:
    return min(max((edition_of(test.id) for test in run.tests), default=0) for run in runs)


@cache
def next_edition() -> int:
    return len(list(FOLDER.glob("*.json")))


@cache
def listed_tests() -> dict[str, int]:
    return {
        f"{test}[{cell}]" if cell else test: edition
        for edition in range(next_edition())
        for cells, tests in json.loads((FOLDER / f"{edition}.json").read_text(encoding="utf-8")).items()
        for test in tests
        for cell in cells.split(" ")
    }


@cache
def _listed_modules() -> dict[str, int]:
    return {test.partition("::")[0]: edition for test, edition in reversed(listed_tests().items())}

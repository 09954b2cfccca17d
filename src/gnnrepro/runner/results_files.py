"""Reading a results file, with every field checked."""

from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput
from gnnrepro.model.plain_text import on_one_line
from gnnrepro.model.results import OUTCOMES, Result, Run, StackInfo
from gnnrepro.runner.text_files import check_format, read_json

LIMIT_MB = 200


def read_run(path: Path) -> Run:
    return run_from_json(read_json(path, LIMIT_MB), path)


def run_from_json(data: Any, path: Path) -> Run:
    check_format(path, data, "results file")
    try:
        run: Run = from_json(Run, data, "the file")
        run.stack = from_json(StackInfo, run.stack, "`stack`")
        run.tests = [from_json(Result, test, f"test {number}") for number, test in enumerate(run.tests, 1)]
        for test in run.tests:
            if test.outcome not in OUTCOMES:
                raise ValueError(f"{test.id} has the unknown outcome `{test.outcome}`")
            if not 0 <= test.seconds < float("inf"):
                raise ValueError(f"{test.id} took {test.seconds} seconds")
            for snapshot in test.snapshots:
                snapshot.sums()
        for test_id, count in Counter(test.id for test in run.tests).most_common(1):
            if count > 1:
                raise ValueError(f"{test_id} appears {count} times")
    except ValueError as error:
        raise BadInput(f"{path}: not a results file: {on_one_line(str(error))}") from None
    return run


_JSON_TYPES: dict[str, Any] = {"str": str, "bool": bool, "int": int, "float": (int, float), "list": list}


def from_json(cls: Any, data: Any, what: str) -> Any:
    """Build a dataclass from JSON, checking each field's type and ignoring fields that a later release added."""
    if not isinstance(data, dict):
        raise ValueError(f"{what} is not an object")
    given = {item.name: data[item.name] for item in fields(cls) if data.get(item.name) is not None}
    for item in fields(cls):
        value, annotation = given.get(item.name), str(item.type)
        if value is None:
            continue
        right = isinstance(value, _JSON_TYPES.get(annotation.partition("[")[0], dict))
        if right and annotation.endswith("str]"):
            right = all(isinstance(member, str) for member in (value.values() if isinstance(value, dict) else value))
        if right and annotation.endswith("Snapshot]"):
            right = all(isinstance(member, list) and list(map(type, member)) == [str] * 5 for member in value)
        if not right:
            raise ValueError(f"`{item.name}` of {what} has the wrong type")
    try:
        return cls(**given)
    except TypeError as error:
        raise ValueError(f"{what} lacks {str(error).rpartition(': ')[2]}") from None

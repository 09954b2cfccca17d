"""One night's runs, merged into one file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json
from gnnrepro.model.plain_text import on_one_line
from gnnrepro.model.results import Run, StackInfo, run_as_json
from gnnrepro.runner.results_files import LIMIT_MB, read_run, run_from_json
from gnnrepro.runner.text_files import check_format, read_json

Night = dict[str, Run]


def gather(folder: Path, planned: Iterable[str]) -> Night:
    """A planned stack whose file is missing or broken is a run with an error, never a gap."""
    night = {}
    for name in planned:
        try:
            night[name] = read_run(folder / f"{name}.json")
        except BadInput as error:
            night[name] = Run(StackInfo(name), [], error=f"It left no results. {error}")
    return night


def write_night(path: Path, night: Night, before: Night, label: str) -> None:
    """With the night that it was compared to, which a second merge of this night needs again."""
    write_json(path, {"format": 1, "night": label, "runs": _as_json(night), "before": _as_json(before)})


def read_night(path: Path) -> Night:
    return runs_of(_read(path), "runs", path)


def read_night_before(previous: Path, night: Night, label: str) -> Night:
    """When a job is run again, `previous` is what its first attempt wrote, and so is of this very night."""
    data = _read(previous)
    runs = runs_of(data, "runs", previous)
    is_this_night = runs == night or (bool(label) and data.get("night") == label)
    return runs_of(data, "before", previous) if is_this_night and "before" in data else runs


def _as_json(night: Night) -> dict[str, Any]:
    return {name: run_as_json(run) for name, run in night.items()}


def _read(path: Path) -> Any:
    data = read_json(path, 5 * LIMIT_MB)
    check_format(path, data, 1, "merged results file")
    return data


def runs_of(data: dict[str, Any], key: str, path: Path) -> Night:
    if not isinstance(data.get(key), dict):
        raise BadInput(f"{path}: not a merged results file: it has no `{key}`")
    return {on_one_line(name): run_from_json(run, path) for name, run in data[key].items()}

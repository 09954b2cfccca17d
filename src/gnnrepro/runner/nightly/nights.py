"""One night's runs, merged into one file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json
from gnnrepro.model.plain_text import on_one_line
from gnnrepro.model.results import Run, StackInfo, run_as_json
from gnnrepro.runner.results_files import LIMIT_MB, read_run, run_from_json
from gnnrepro.runner.text_files import read_stored

Night = dict[str, Run]
_WHAT = "merged results file"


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
    return runs_of(read_stored(path, _WHAT, 5 * LIMIT_MB), "runs", path)


def read_night_before(previous: Path, night: Night, label: str) -> Night:
    """When a job is run again, `previous` is what its first attempt wrote, and so is of this very night."""
    data = read_stored(previous, _WHAT, 5 * LIMIT_MB)
    runs = runs_of(data, "runs", previous)
    is_this_night = runs == night or (bool(label) and data.get("night") == label)
    return runs_of(data, "before", previous) if is_this_night and "before" in data else runs


def _as_json(night: Night) -> dict[str, Any]:
    return {name: run_as_json(run) for name, run in night.items()}


def runs_of(data: dict[str, Any], key: str, path: Path) -> Night:
    if not isinstance(data.get(key), dict):
        raise BadInput(f"{path}: not a {_WHAT}: it has no `{key}`")
    return {on_one_line(name): run_from_json(run, path) for name, run in data[key].items()}

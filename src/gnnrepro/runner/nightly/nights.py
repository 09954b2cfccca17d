"""One night's runs, merged into one file."""

from collections.abc import Iterable
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import check_format, read_json, write_json
from gnnrepro.model.results import LIMIT_MB, Run, StackInfo, read_run, run_as_json, run_from_json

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


def write_night(path: Path, night: Night) -> None:
    write_json(path, {"format": 1, "runs": {name: run_as_json(run) for name, run in night.items()}})


def read_night(path: Path) -> Night:
    data = read_json(path, 5 * LIMIT_MB)
    check_format(path, data, 1, "merged results file")
    if not isinstance(data.get("runs"), dict):
        raise BadInput(f"{path}: not a merged results file: it has no `runs`")
    return {name: run_from_json(run, path) for name, run in data["runs"].items()}

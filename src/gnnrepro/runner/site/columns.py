"""From the paths that a user gives to one run for each column of the site."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import Run
from gnnrepro.runner.nightly.nights import Night, runs_of
from gnnrepro.runner.results_files import LIMIT_MB, run_from_json
from gnnrepro.runner.text_files import check_format, read_json


def read_runs(paths: Iterable[Path], order: Sequence[str] = ()) -> Night:
    """The stacks in `order` come first. Runs of one name are told apart by their files, and none is dropped."""
    files = {file.resolve(): file for path in paths for file in _files_at(path)}
    found = [(name or file.stem, file, run) for file in files.values() for name, run in _runs_in(file).items()]
    found.sort(key=lambda entry: order.index(entry[0]) if entry[0] in order else len(order))
    uses = Counter(name for name, _, _ in found)
    runs: Night = {}
    for name, file, run in found:
        label = name if uses[name] == 1 else f"{name} ({file.stem})"
        while label in runs:
            label += "'"
        runs[label] = run
    return runs


def read_compared_runs(paths: Sequence[Path]) -> Night:
    """The night that a merged file was compared with, if the site is of that file alone."""
    data = read_json(paths[0], 5 * LIMIT_MB) if len(paths) == 1 and paths[0].is_file() else {}
    return runs_of(data, "before", paths[0]) if "before" in data else {}


def _files_at(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    files = [file for file in sorted(path.iterdir()) if file.suffix.lower() == ".json" and file.name[0] != "."]
    if not files:
        raise BadInput(f"{path}: has no results file (*.json); `gnnrepro run --results DIR/` writes them")
    yield from files


def _runs_in(file: Path) -> dict[str, Run]:
    data = read_json(file, 5 * LIMIT_MB)
    if not isinstance(data, dict) or "runs" not in data:
        run = run_from_json(data, file)
        return {run.stack.name: run}
    if night := runs_of(check_format(file, data, "merged results file"), "runs", file):
        return night
    raise BadInput(f"{file}: has no runs")

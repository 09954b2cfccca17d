"""What `gnnrepro hunt` saves: a test and the input on which it fails, which replay on any stack."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json
from gnnrepro.model.results import FORMAT, StackInfo
from gnnrepro.runner.results_files import from_json
from gnnrepro.runner.text_files import read_stored


@dataclass
class Finding:
    test: str
    graph: str
    message: str
    stack: StackInfo  # Where it was found.
    seed: int = 0


def write_finding(path: Path, finding: Finding) -> None:
    write_json(path, {"format": FORMAT, **asdict(finding)})


def read_finding(path: Path) -> Finding:
    try:
        finding: Finding = from_json(Finding, read_stored(path, "hunt finding"), "the file")
        finding.stack = from_json(StackInfo, finding.stack, "`stack`")
    except ValueError as error:
        raise BadInput(f"{path}: not a hunt finding: {error}") from None
    return finding

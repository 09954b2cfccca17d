"""A fault, and the file that holds a draw of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json

FORMAT = 1
PACKAGES = ("dgl", "torch_geometric")


@dataclass(frozen=True)
class Fault:
    file: str  # From site-packages, as in `dgl/readout.py`.
    line: int
    before: str
    after: str
    operator: str
    function: str  # Dotted, as in `GATConv.forward`.
    area: str
    silent: bool
    witness: str  # The call whose result changes.
    change: str

    @property
    def package(self) -> str:
        return self.file.partition("/")[0]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def planted_in(self, source: str) -> str:
        lines = source.split("\n")
        if lines[self.line - 1 : self.line] != [self.before]:
            raise BadInput(f"{self.place}: is not the line that was drawn; the draw is of another release")
        lines[self.line - 1] = self.after
        return "\n".join(lines)


def write_draw(path: Path, seed: int, faults: Sequence[Fault]) -> None:
    write_json(path, {"format": FORMAT, "seed": seed, "faults": [asdict(fault) for fault in faults]})


def read_draw(path: Path) -> list[Fault]:
    # Here, since the stack that draws imports this module, and has none of the runner's libraries.
    from gnnrepro.runner.text_files import check_format, read_json

    data = read_json(path)
    check_format(path, data, "draw")
    try:
        faults = [Fault(**fields) for fields in data["faults"]]
    except (KeyError, TypeError) as error:
        raise BadInput(f"{path}: not a draw: {error}") from None
    for fault in faults:
        if any(type(getattr(fault, name)) is not kind for name, kind in Fault.__annotations__.items()):
            raise BadInput(f"{path}: the fault at {fault.place} has a field of the wrong type")
        if fault.package not in PACKAGES or ".." in fault.file:
            raise BadInput(f"{path}: {fault.file} is not a file of DGL or PyG")
    if not faults:
        raise BadInput(f"{path}: holds no faults")
    return faults

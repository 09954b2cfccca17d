"""Write the module of a new report. Its tests fail until each TODO in it is filled in."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from string import Template

from gnnrepro.model.catalogue import is_module
from gnnrepro.model.errors import BadInput, Exit
from gnnrepro.model.files import read_python, write_text
from gnnrepro.model.suite import PACKAGE, ROOT

_FOLDERS = {
    "torch": {"package": "torch", "module": "torch", "builder": "on_pyg", "per_node": "per_node_in_torch"},
    "dgl": {"package": "dgl", "module": "dgl", "builder": "on_dgl", "per_node": "per_node"},
    "pyg": {"package": "torch-geometric", "module": "torch_geometric", "builder": "on_pyg", "per_node": "per_node"},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="what goes wrong: dgl/NAME, pyg/NAME, or NAME alone for torch")


def main(args: Namespace) -> Exit:
    parts = re.fullmatch(
        rf"(?:repros/)?(?:({'|'.join(_FOLDERS)})/)?([a-z][a-z0-9_]{{0,79}})(?:\.py)?",
        args.name.lower().replace("\\", "/").replace("-", "_"),
    )
    if not parts or not is_module(Path(f"{parts[2]}.py")):
        raise BadInput(
            f"`{args.name}` is not a name such as dgl/mean_no_edges_nan; the folders are {', '.join(_FOLDERS)}"
        )
    folder, name = parts[1] or "torch", parts[2]
    clone = _clone()
    root = clone or Path.cwd()
    for taken in [*(root / "repros").rglob(f"{name}.py"), *(ROOT / "repros").rglob(f"{name}.py")]:
        raise BadInput(f"{taken}: a report has this name already")

    within = f"repros/{folder}/{name}.py"
    template = Template(read_python(Path(__file__).with_name("new_module.py.txt")))
    write_text(root / within, template.substitute(_FOLDERS[folder]))
    print(f"Wrote {within if root == Path.cwd() else os.fspath(root / within)}")
    where = "" if clone else " copy it to a clone of the project, and there"
    print(f"Fill in each TODO, then{where} run: gnnrepro run -- {within}")
    return Exit.GOOD


def _clone() -> Path | None:
    """The one that the user is in, or else the one that we run from. An installed wheel is never written to."""
    folders = [Path.cwd(), *Path.cwd().parents, *([] if ROOT.is_relative_to(PACKAGE) else [ROOT])]
    return next((each for each in folders if (each / "src" / "gnnrepro").is_dir()), None)

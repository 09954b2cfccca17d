"""What reading a project costs: `scan` against pyflakes, `scan` at ten times the size, and a narrowed gate.

python benchmarks/project.py scan FOLDER
python benchmarks/project.py gate FOLDER... --stacks "default --with torch-geometric==2.7.0"
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import GNNREPRO, Cost, cost_of

_ANY_ANSWER = (0, 1, 3)


def scan(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(10):
            for file in folder.rglob("*.py"):
                copy = Path(scratch, f"copy{number}", file.relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
        once = Path(scratch, "copy0")
        lines = sum(file.read_bytes().count(b"\n") for file in once.rglob("*.py"))
        flakes = cost_of([sys.executable, "-m", "pyflakes", once], (0, 1)).cpu
        small, large = (
            cost_of([*GNNREPRO, "scan", each, "--stack=default"], _ANY_ANSWER).cpu for each in (once, scratch)
        )
    print(f"On {lines} lines, scan takes {small / flakes:.2f} times the CPU time of pyflakes.")
    print(f"On ten copies, it takes {large / small:.1f} times its own.")


def gate(folders: list[Path], stacks: list[str]) -> None:
    def cost(*options: str) -> Cost:
        # A cached baseline belongs to one setting of this variable, so a new one finds none.
        fresh = os.environ | {"CUDA_VISIBLE_DEVICES": f"none-{os.urandom(4).hex()}"}
        return cost_of([*GNNREPRO, "gate", *stacks, *options], (0, 1), env=fresh)

    narrowed = {folder: cost(f"--project={folder}") for folder in folders}
    whole = cost()
    print(f"The whole gate: {whole.wall:.0f} s, and {whole.cpu:.0f} s of CPU")
    for folder, part in narrowed.items():
        print(f"{folder.name}: {part.wall / whole.wall:.2f} of that time, and {part.cpu / whole.cpu:.2f} of that CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["scan", "gate"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--stacks", type=shlex.split, default="default --with torch-geometric==2.7.0")
    args = parser.parse_args()
    scan(args.folders[0]) if args.what == "scan" else gate(args.folders, args.stacks)

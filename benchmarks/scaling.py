"""What ten times the reports and results cost in collection, gate and page.

    python benchmarks/scaling.py BASELINE.json CANDIDATE.json

The two files are whole runs of this suite. Each report is copied under ten names, in a scratch clone and in both files.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import GNNREPRO, Cost, cost_of

ROOT = Path(__file__).parents[1]


def clone(folder: Path, copies: int) -> None:
    for name in ("src", "fixtures"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("conftest.py", "pytest.ini", "matrix.yaml"):
        shutil.copy(ROOT / name, folder)
    (folder / "properties").mkdir()
    for path in ROOT.glob("repros/*/*.py"):
        home = folder / path.parent.relative_to(ROOT)
        home.mkdir(parents=True, exist_ok=True)
        for copy in range(copies):
            shutil.copy(path, home / f"{path.stem}_{copy}.py")


def multiplied(path: str, copies: int) -> str:
    run = json.loads(Path(path).read_text(encoding="utf-8"))
    imports = [test for test in run["tests"] if ".py::" not in test["id"]]
    run["tests"] = imports + [
        test
        | {"id": test["id"].replace(".py::", f"_{copy}.py::"), "report": test["report"] and f"{test['report']}_{copy}"}
        for test in run["tests"]
        if test["id"].startswith("repros/")
        for copy in range(copies)
    ]
    return json.dumps(run)


def costs(files: list[str], copies: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clone(folder, copies)
        for side, path in zip("ab", files, strict=True):
            (folder / f"{side}.json").write_text(multiplied(path, copies), encoding="utf-8")
        commands = {
            "collection": [sys.executable, "-m", "pytest", "--collect-only", "-qq", "-p", "no:cacheprovider"],
            "gate": [*GNNREPRO, "gate", "a.json", "b.json"],
            "page": [*GNNREPRO, "report", "a.json", "b.json", "--out", "site"],
        }
        env = os.environ | {"PYTHONPATH": str(folder / "src")}
        return {what: cost_of(command, allowed=(0, 1), cwd=folder, env=env) for what, command in commands.items()}


def main(files: list[str]) -> None:
    small, large = costs(files, 1), costs(files, 10)
    for what, one in small.items():
        ten = large[what]
        time = f"{one.cpu:.1f} to {ten.cpu:.1f} CPU-seconds, {ten.cpu / one.cpu:.1f} times"
        memory = f"{one.megabytes:.0f} to {ten.megabytes:.0f} MB, {ten.megabytes / one.megabytes:.1f} times"
        print(f"{what}: {time}; {memory} (each at most 12)")


if __name__ == "__main__":
    sys.exit(__doc__) if len(sys.argv) != 3 else main(sys.argv[1:])

"""Run the suite on every mix of sweep.yaml, to hold the records' ranges to releases that the matrix lacks.

Each stack is removed after its run, so the sweep needs the disk of one. The exit code is 1 if a mix is red, and 3 if
one could not run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import describe_counts
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.matrix import SWEEP, Entry, read_matrix
from gnnrepro.runner.stacks.recipe import name_in


def torch_of(entry: Entry) -> list[str]:
    return [
        entry.recipe.python,
        *(line for line in (*entry.recipe.conda, *entry.recipe.pip) if name_in(line) == "torch"),
    ]


def run_and_remove(entry: Entry, cache: str, results: Path, pytest_args: list[str]) -> int:
    def gnnrepro(*arguments: str | Path) -> int:
        env = os.environ | {"GNNREPRO_CACHE": cache}
        with results.with_suffix(".log").open("ab") as log:
            return subprocess.call([sys.executable, "-m", "gnnrepro", *arguments], env=env, stdout=log, stderr=log)

    results.unlink(missing_ok=True)
    results.with_suffix(".log").write_bytes(b"")
    code = gnnrepro("run", entry.name, "--matrix", entry.matrix, "--results", results, "--", *pytest_args)
    gnnrepro("stacks", "--remove", entry.name)
    counts = describe_counts(read_run(results).tests) if results.exists() else "no results"
    print(f"{entry.name}: {({0: 'green', 1: 'RED'}).get(code, 'NOT RUN')}; {counts}", flush=True)
    return code


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="What follows `--` goes to pytest.")
    parser.add_argument("parts", nargs="*", metavar="PART", help="only mixes with this in their name, such as pyg2.5")
    parser.add_argument("--results", type=Path, required=True, metavar="DIR", help="for each mix's results and log")
    parser.add_argument("--matrix", type=Path, default=SWEEP, metavar="FILE")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    try:
        mixes = read_matrix(args.matrix).values()
    except BadInput as error:
        parser.error(str(error))
    chosen = [entry for entry in mixes if any(part in entry.name for part in args.parts or [""])]
    if not chosen:
        parser.error(f"no mix of {args.matrix} has {' or '.join(args.parts)} in its name")
    args.results.mkdir(parents=True, exist_ok=True)
    codes = set()
    # Mixes of one torch share its download, and the extensions that were compiled for it.
    for _, entries in groupby(sorted(chosen, key=torch_of), key=torch_of):
        with tempfile.TemporaryDirectory(prefix="cache-", dir=args.results) as cache:
            for entry in entries:
                codes.add(run_and_remove(entry, cache, args.results / f"{entry.name}.json", sys.argv[split + 1 :]))
    return 1 if 1 in codes else 3 if any(codes) else 0


if __name__ == "__main__":
    sys.exit(main())

"""What a default run costs in this checkout, against the same run at another commit.

    python benchmarks/against_commit.py COMMIT [STACK] [-- PYTEST_ARGUMENTS]

It runs the whole suite once for each, and wants an idle machine.
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from measuring import GNNREPRO, Cost, cost_of

from gnnrepro.model.results import NOT_RUN, describe_counts
from gnnrepro.model.suite import ROOT, TEST_FOLDERS
from gnnrepro.runner.results_files import read_run


def unpack(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        sys.exit(f"git cannot read the commit {commit}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def timed(name: str, checkout: Path, stack: str, arguments: list[str], results: Path) -> Cost:
    """A run that is red or unfinished ends the benchmark, since its time says nothing."""
    run = [*GNNREPRO, "run", stack, "--results", results, "--"]
    where = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout / "src")}}
    cost_of([*run, "imports::torch"], (3,), **where)  # Builds the stack off the clock, and tests nothing.
    cost = cost_of([*run, *arguments], **where)
    tests = read_run(results).tests
    print(f"{name}: {cost.wall:.0f} s, and {cost.cpu:.0f} s of CPU; {describe_counts(tests)}")
    for folder in TEST_FOLDERS:
        seconds = [test.seconds for test in tests if test.id.startswith(folder) and test.outcome != NOT_RUN]
        print(f"  {folder}: {len(seconds)} tests ran, in {sum(seconds):.0f} s", flush=True)
    return cost


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("stack", nargs="?", default="default")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    args, arguments = parser.parse_args(words[:split]), words[split + 1 :]
    with tempfile.TemporaryDirectory() as scratch:
        other, results = Path(scratch, "checkout"), Path(scratch, "results.json")
        other.mkdir()
        unpack(args.commit, other)
        then = timed(args.commit, other, args.stack, arguments, results)
        now = timed("This checkout", ROOT, args.stack, arguments, results)
    print(f"This checkout takes {now.wall / then.wall:.2f} times as long, and {now.cpu / then.cpu:.2f} times the CPU")


if __name__ == "__main__":
    main()

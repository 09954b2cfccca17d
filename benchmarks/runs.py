"""Where a default run's time goes, what a second worker gains, and what a gate costs once its baseline is cached.

    python benchmarks/runs.py [STACK]

It runs the whole suite three times, and wants an idle machine.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from measuring import GNNREPRO, cost_of

from gnnrepro.model.results import NOT_RUN, Run, describe_counts
from gnnrepro.runner.gate import baselines
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import prepare
from gnnrepro.runner.suite_runs import run_suite


def main(name: str = "default") -> None:
    stack = prepare(read_source(name))

    def timed(*arguments: str) -> tuple[float, Run]:
        started = time.perf_counter()
        run = run_suite(stack, arguments, quiet=True)
        return time.perf_counter() - started, run

    with tempfile.TemporaryDirectory() as saved:
        two, parallel = timed("-n", "2", f"--saved={saved}")
        baselines.remember(stack, parallel, Path(saved))
        if not baselines.recall(stack, Path(saved)):
            sys.exit(f"The run is no baseline to keep: {describe_counts(parallel.tests)}")
    print(f"-n 2: {two:.0f} s; {describe_counts(parallel.tests)}", flush=True)

    gate = cost_of([*GNNREPRO, "gate", name, name], env=os.environ | {"PYTEST_XDIST_AUTO_NUM_WORKERS": "2"}).wall
    print(f"A gate with its baseline cached: {gate:.0f} s, {gate / two:.2f} times one run (at most 1.2)", flush=True)

    one, serial = timed("-n", "0")
    print(f"-n 0: {one:.0f} s, so -n 2 is {one / two:.2f} times as fast (at least 1.6)")
    inside = sum(test.seconds for test in serial.tests if test.outcome != NOT_RUN)
    print(f"Outside library imports and tests that ran: {1 - inside / one:.1%} of -n 0 (at most 10%)")
    outcomes = [{(test.id, test.outcome) for test in run.tests} for run in (serial, parallel)]
    print(f"Tests whose outcome differs between -n 0 and -n 2: {len(outcomes[0] - outcomes[1])}")


if __name__ == "__main__":
    main(*sys.argv[1:])

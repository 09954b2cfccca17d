"""Plant one-line faults in scratch copies of the default stack's DGL and PyG, and see how many the gate blocks."""

import os
import signal
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from threading import Event, Lock

from gnnrepro.model.errors import BadInput, CannotTell, Exit
from gnnrepro.model.files import check_writable
from gnnrepro.model.results import Run, write_run
from gnnrepro.model.suite import PACKAGE, suite_hash
from gnnrepro.runner.gate.sides import Side
from gnnrepro.runner.processes import call, progress
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.interpreter import environment

from . import projects
from .attempts import key_of, read_attempts, rounds_left, summary, write_attempts
from .faults import Fault, read_draw
from .gating import STACK, Gate, built, python_of
from .rounds import BY_ID, BY_SOURCE, WHOLE


def draw(args: Namespace) -> int:
    check_writable(args.out)
    if args.out.exists():
        raise BadInput(f"{args.out}: exists, and a draw is never overwritten")
    taken = [fault.place for path in args.avoid for fault in read_draw(path)]
    python = python_of(built(STACK))
    with tempfile.TemporaryDirectory(prefix="planted-") as folder:  # PyG leaves its generated code behind.
        env = environment(python) | {"TMPDIR": folder, "OMP_NUM_THREADS": "1", "DGLBACKEND": "pytorch"}
        env |= {"PYTHONPATH": os.pathsep.join(map(str, (PACKAGE.parent, Path(__file__).parents[2])))}
        env |= {"PYTHONHASHSEED": "0", "PYTHONNOUSERSITE": "1"}
        arguments = [args.out, str(args.seed), str(args.count), *taken]
        failed = call([python, "-m", f"{__package__}.drawing", *arguments], env=env)
    return Exit.CANNOT_TELL if failed else Exit.GOOD


def gate(args: Namespace) -> int:
    faults = read_draw(args.draw)
    record = args.draw.with_suffix(".progress.json")
    check_writable(record)
    attempts = read_attempts(record)
    rounds = [BY_ID, BY_SOURCE, *([WHOLE] if args.whole else [])]
    suite = suite_hash()
    left = {fault: rounds_left(attempts.get(key_of(fault)), suite, rounds) for fault in faults}
    pending = [fault for fault in faults if left[fault]]
    writing, stopping = Lock(), Event()

    def attempt(fault: Fault) -> None:
        for outcome in judge.attempt(fault, left[fault]):
            if stopping.is_set():  # Ctrl-C also reaches the stack, whose death is no finding.
                return
            with writing:
                earlier = attempts.get(key_of(fault))
                outcome.rounds[:0] = earlier.rounds if earlier and earlier.suite == suite else []
                attempts[key_of(fault)] = outcome
                write_attempts(record, attempts)
            progress(f"{fault.place}, {outcome.rounds[-1]}: {'blocked' if outcome.blocked_by else 'missed'}")

    if pending:
        default = built(STACK)
        judge = Gate(default, _baseline(default, args.baseline, whole=args.whole), args.baseline, args.repeat)
        os.environ["PYTEST_XDIST_AUTO_NUM_WORKERS"] = "0"  # Each further worker would import the frameworks again.
        judge.check_without_a_fault(pending)
        with ThreadPoolExecutor(args.jobs) as pool:
            try:
                for future in as_completed([pool.submit(attempt, fault) for fault in pending]):
                    _report_trouble(future.exception(), suite)
            finally:
                stopping.set()
                pool.shutdown(cancel_futures=True)
    print("\n".join(summary(faults, attempts)))
    return Exit.GOOD


def project(args: Namespace) -> int:
    default = built(STACK)
    judge = Gate(default, _baseline(default, args.baseline, whole=True), args.baseline, repeat=False)
    os.environ["PYTEST_XDIST_AUTO_NUM_WORKERS"] = "0"
    counts: Counter[str] = Counter()
    for fault, outcome in projects.outcomes(judge, read_draw(args.draw)):
        progress(f"{fault.place}, {fault.function}: {outcome}")
        counts[outcome.partition(":")[0]] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return Exit.FINDING if counts[projects.MISSED] else Exit.GOOD


def _report_trouble(error: BaseException | None, suite: str) -> None:
    """A run that gives no answer costs one fault, which counts as missed and is tried again next time."""
    if isinstance(error, CannotTell) and suite_hash() == suite:
        progress(str(error))
    elif error:
        raise error


def _baseline(default: Side, path: Path, *, whole: bool) -> Run:
    if not path.exists():
        check_writable(path)
        default.run_suite()
        write_run(path, default.run)
    run = read_run(path)
    if run.suite != suite_hash() or run.stack.name != STACK or run.seed or not run.finished:
        raise BadInput(f"{path}: not a finished run of this suite on the default stack with seed 0; name a new file")
    if run.selection and whole:
        raise BadInput(f"{path}: ran only part of the suite, and --whole needs all of it")
    if run.selection:
        progress(f"{path} ran only part of the suite, so no other test is tried")
    return run


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = ArgumentParser("python -m benchmarks.planted", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    drawing = commands.add_parser("draw", help="draw faults that change a result")
    drawing.set_defaults(command=draw)
    add = drawing.add_argument
    add("out", type=Path, metavar="FILE", help="it quotes upstream lines, so keep it out of the repository")
    add("--seed", type=int, required=True)
    add("--count", type=positive, default=72, help="default: 72, three from each area of each framework")
    add("--avoid", type=Path, action="append", default=[], metavar="DRAW", help="use none of its lines; repeatable")
    gating = commands.add_parser("gate", help="try a draw; run it again to resume, or to retry its misses")
    gating.set_defaults(command=gate)
    add = gating.add_argument
    add("draw", type=Path, metavar="DRAW", help="progress is kept beside it, in NAME.progress.json")
    add("--baseline", type=Path, required=True, metavar="FILE", help="the default stack's results; made if absent")
    add("--jobs", type=positive, default=1, help="faults to try at once")
    add("--repeat", action="store_true", help="repeat each difference on both stacks, as the gate does")
    add("--whole", action="store_true", help="give what the likely tests miss to the whole `gnnrepro gate`")
    narrowed = commands.add_parser("project", help="try a draw with only the tests that each fault's witness reaches")
    narrowed.set_defaults(command=project)
    narrowed.add_argument("draw", type=Path, metavar="DRAW")
    narrowed.add_argument("--baseline", type=Path, required=True, metavar="FILE", help="as for `gate`")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(args.command(args))
    except (BadInput, CannotTell, OSError) as error:
        print(f"planted: {error}", file=sys.stderr)
        return Exit.BAD_INPUT if isinstance(error, BadInput) else Exit.CANNOT_TELL
    except KeyboardInterrupt:
        print("planted: interrupted", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

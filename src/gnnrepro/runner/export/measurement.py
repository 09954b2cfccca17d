"""Running a script in a stack, and holding what it shows to what the suite's own test shows there."""

import json
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gnnrepro.model import results
from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import describe_libraries
from gnnrepro.model.record import Raises, WrongValue
from gnnrepro.model.results import Result, Run
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.short_script import ShortScript, short_scripts
from gnnrepro.runner.export.static_values import NoShortScript
from gnnrepro.runner.export.subjects import Subject, expected_on
from gnnrepro.runner.processes import call, last_words
from gnnrepro.runner.stacks.stack import Stack
from gnnrepro.runner.suite_runs import run_suite, stack_environment

_SECONDS = 600
_VERDICT = "\nThe suite's comparison: "
_RIGHT = ", and the right value is "
# It follows a short script while that is tried, and compares the script's two values as the suite would.
_COMPARISON = """
import json as _json, runpy as _runpy, types as _types
_compare, _difference = _runpy.run_path({path!r}), ""
try:
    _compare["assert_close"](got, expected, _types.SimpleNamespace(compared_in={precision!r}), {what!r})
except _compare["WrongValueError"] as _error:
    _difference = str(_error)
print({verdict!r} + _json.dumps(_difference), flush=True)
"""


class Output(NamedTuple):
    code: int | None
    printed: str  # Both streams.


class Evidence(NamedTuple):
    script: str
    expected: str
    got: str
    why_long: str = ""  # If the script is that of a plain export.


Runner = Callable[[str], Output]


def measure(subject: Subject, stack: Stack) -> tuple[Run, Evidence]:
    run = run_suite(stack, [subject.test_id, "--examples=0"], quiet=True)
    test = next((test for test in run.tests if test.id == subject.test_id), None)
    if not test or (test.outcome, test.report) != (results.KNOWN, subject.module.report):
        outcome = f"{test.outcome}{': ' * bool(test.message)}{test.message}" if test else "it did not run"
        raise CannotTell(
            f"{subject.module.report} does not show on {stack.name} ({describe_libraries(run.stack.packages)}): "
            f"{outcome}\nIts record expects it on {expected_on(subject.symptoms)}. Name a stack with --stack or --with."
        )
    return run, evidence_for(subject, test, run.stack.packages, partial(run_alone, stack))


def evidence_for(subject: Subject, test: Result, packages: Mapping[str, str], run: Runner) -> Evidence:
    """`test` is the suite's result on the same stack, where it shows the bug."""
    try:
        return _from_a_short_script(subject, test, packages, run)
    except NoShortScript as reason:
        script, why = script_for(subject), str(reason)
    code, printed = run(script)
    died = test.kind == results.CRASH and code is not None and code not in (0, 1, 3)
    if not died and not (code == 1 and ("BUG PRESENT" in printed or test.kind == results.HANG)):
        raise CannotTell(
            f"{subject.module.report}: the suite shows the bug, and its script does not:\n{last_words(printed)}"
        )
    return Evidence(script, "The bug is not present.", _without_paths(printed) or test.message, why)


def _from_a_short_script(subject: Subject, test: Result, packages: Mapping[str, str], run: Runner) -> Evidence:
    if test.kind not in (results.WRONG_VALUE, results.RAISED):
        raise NoShortScript(f"a {test.kind} needs its guards")
    for script in short_scripts(subject, packages):
        if test.kind == results.WRONG_VALUE and not test.message.startswith(f"{script.what}: "):
            continue
        code, printed = run(with_comparison(script, subject))
        difference = difference_in(printed)
        if test.kind == results.RAISED and code == 1 and difference is None and _has_the_error(printed, subject, test):
            traceback = printed[printed.find("Traceback (most recent call last)") :]
            return Evidence(script.text, "No error.", _without_paths(traceback))
        if test.kind == results.WRONG_VALUE and difference and _is_the_same(difference, test.message, subject):
            got, _, right = difference.removeprefix(f"{script.what}: got ").rpartition(_RIGHT)
            what = script.what.rstrip(",")
            return Evidence(script.text, f"{what}: {right}", f"{what}: {got}")
    raise NoShortScript("the short one does not give what the suite's test gives")


def with_comparison(script: ShortScript, subject: Subject) -> str:
    path, precision = str(PACKAGE / "harness" / "compare.py"), subject.cell.precision
    return script.text + _COMPARISON.format(path=path, precision=precision, what=script.what, verdict=_VERDICT)


def difference_in(printed: str) -> str | None:
    """Empty if the script got what it expected, and None if it did not come that far."""
    _, found, rest = printed.rpartition(_VERDICT)
    return str(json.loads(rest.splitlines()[0])) if found else None


def _is_the_same(difference: str, in_the_suite: str, subject: Subject) -> bool:
    if any(isinstance(symptom, WrongValue) and symptom.varies for symptom in subject.symptoms):
        return difference.rpartition(_RIGHT)[2] == in_the_suite.rpartition(_RIGHT)[2]
    return difference == in_the_suite


def _has_the_error(printed: str, subject: Subject, test: Result) -> bool:
    patterns = [symptom.pattern for symptom in subject.symptoms if isinstance(symptom, Raises)]
    is_of_its_type = re.search(rf"^[\w.]*\b{re.escape(test.message.partition(':')[0])}\b", printed, re.MULTILINE)
    return bool(is_of_its_type) and any(each.search(printed) and each.search(test.message) for each in patterns)


def _without_paths(printed: str) -> str:
    """An issue is public, and where its author keeps things is not."""
    printed = printed.partition("\nStack trace:")[0]
    return re.sub(
        r"""(?:\b[A-Z]:)?[/\\][^"'\n]*?[/\\](?=site-packages|python3\.\d+[/\\]|script\.py)""", "", printed
    ).strip()


def run_alone(stack: Stack, script: str) -> Output:
    """From an empty folder, with nothing of ours on the path."""
    with tempfile.TemporaryDirectory(prefix="gnnrepro-") as folder:
        log, deadline = Path(folder, "log"), time.monotonic() + _SECONDS
        Path(folder, "script.py").write_text(script, encoding="utf-8")
        with log.open("wb") as output:
            env = stack_environment(stack) | {"TMPDIR": folder}
            command = [str(stack.python), "-u", "script.py"]
            code = call(command, env=env, cwd=Path(folder), output=output, is_stuck=lambda: time.monotonic() > deadline)
        return Output(code, log.read_text(encoding="utf-8", errors="replace"))

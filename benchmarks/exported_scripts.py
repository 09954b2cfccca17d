"""Run exported scripts where gnnrepro is absent, and compare their verdicts and their time with the suite's.

Each report's script runs on a stack of the matrix that has its bug, and on one that has the fix, if there is one.
The records predict these from the locks' versions, and one pytest run on each stack confirms them.
With --issue it checks the short scripts of `export --issue` instead, on one stack.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gnnrepro.model import results
from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.packages import base_version, satisfies
from gnnrepro.runner.export.measurement import Output, difference_in, evidence_for, with_comparison
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.short_script import short_scripts
from gnnrepro.runner.export.static_values import NoShortScript
from gnnrepro.runner.export.subjects import REPORTED, other_faults, subject_of_report
from gnnrepro.runner.lookup.stack_versions import read_versions
from gnnrepro.runner.stacks.matrix import DEFAULT, MATRIX, read_matrix
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import prepare
from gnnrepro.runner.suite_runs import run_suite, stack_environment

BUG, FIX = "has the bug", "has the fix"
IS_ABSENT = "import importlib.util, sys; sys.exit(importlib.util.find_spec('gnnrepro') is not None)"
MOST_LINES = 40
# Imports the libraries once, and forks for each folder that it reads. No operator has run, so a fork is safe.
FORKER = """
import importlib.util, json, os, runpy, signal, sys, traceback
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for name in filter(importlib.util.find_spec, ["torch", "dgl", "torch_geometric"]):
    importlib.import_module(name)
for line in sys.stdin:
    if not os.fork():
        os.chdir(json.loads(line))
        log = os.open("log", os.O_WRONLY | os.O_CREAT)
        os.dup2(log, 1), os.dup2(log, 2), signal.alarm(300)
        try:
            runpy.run_path("script.py", run_name="__main__")
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    status = os.wait()[1]
    print(-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status), file=answers, flush=True)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float


def timed(action):
    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime, time.perf_counter()

    before, answer = now(), action()
    return answer, Cost(*(end - start for start, end in zip(before, now(), strict=True)))


def locked_stacks():
    """The packages of each CPU stack. The oldest torch comes first, since it imports fastest."""
    names = [name for name, entry in read_matrix().items() if not entry.recipe.floating and not entry.recipe.cuda]
    stacks = {name: read_versions(name, MATRIX).exact for name in names}
    return dict(sorted(stacks.items(), key=lambda item: base_version(item[1]["torch"])))


def candidates(subject, stacks):
    """The stacks that the record predicts in each role. One without the bug has the fix if it is a newer one."""
    bug = subject.module.bug
    libraries = dict.fromkeys(() if bug.breaks_import else subject.module.libraries_for(subject.cell), "")
    able = {name: has for name, has in stacks.items() if satisfies(has, libraries | dict(bug.requires))}
    buggy = [name for name in able if any(symptom.applies(able[name]) for symptom in subject.symptoms)]
    ranged = {package for symptom in subject.symptoms for package, ranges in symptom.on.items() if ranges}

    def is_newer(name, than):
        shared = ranged & able[name].keys() & able[than].keys()
        return any(base_version(able[name][package]) > base_version(able[than][package]) for package in shared)

    clean = [name for name in able if name not in buggy]
    if not ranged:  # No version predicts it, so only a run tells the stacks apart.
        return {BUG: buggy, FIX: list(able)}
    fixed = [name for name in clean if any(is_newer(name, other) for other in buggy)]
    return {BUG: buggy, FIX: fixed}


def in_pytest(stack, subjects):
    run, cost = timed(lambda: run_suite(stack, [*(each.test_id for each in subjects), "--examples=0"], quiet=True))
    return {test.id: test for test in run.tests}, cost


def role_shown(test, subject):
    if test.outcome == results.KNOWN and test.report == subject.module.report:
        return BUG
    return FIX if test.outcome == results.PASSED else None


def alone(stack, subject):
    """The script's exit code, output and cost, from an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        env = stack_environment(stack) | {"HOME": folder, "TMPDIR": folder, "OMP_WAIT_POLICY": "passive"}
        Path(folder, "script.py").write_text(script_for(subject), encoding="utf-8")
        command = [stack.python, "script.py"]
        done, cost = timed(lambda: subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=300))
    return done.returncode, (done.stderr + b"\n" + done.stdout).decode(errors="replace"), cost


def agrees(role, subject, code, output):
    if not re.search(r"^torch \d", output, re.MULTILINE):
        return False
    if role != BUG:
        return code == 0
    died = code < 0 and any(symptom.kind == results.CRASH for symptom in subject.symptoms)
    return died or (code == 1 and "BUG PRESENT" in output)


@contextmanager
def forking(stack):
    """A function that runs a script in the stack."""
    env, pipe = stack_environment(stack) | {"OMP_WAIT_POLICY": "passive"}, subprocess.PIPE
    command = [stack.python, "-u", "-c", FORKER]
    with subprocess.Popen(command, cwd=os.sep, env=env, stdin=pipe, stdout=pipe, text=True) as forker:

        def run(script):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "script.py").write_text(script, encoding="utf-8")
                print(json.dumps(folder), file=forker.stdin, flush=True)
                return Output(int(forker.stdout.readline()), Path(folder, "log").read_text(errors="replace"))

        yield run


def fault_of_issue(subject, test, packages, run):
    """Where the suite shows the bug, a short script has to show the same. Where it passes, none may show any."""
    try:
        if role_shown(test, subject) == FIX:
            outputs = [run(with_comparison(script, subject)).printed for script in short_scripts(subject, packages)]
            return next((f"fails where the suite passes:\n{out}" for out in outputs if difference_in(out) != ""), "")
        evidence = evidence_for(subject, test, packages, run)
    except (CannotTell, NoShortScript) as error:
        return str(error)
    lines = evidence.script.count("\n")
    return f"has {lines} lines. {evidence.why_long}" if lines > MOST_LINES else ""


def check_issues(stack, reports):
    reports = reports or [report for report, module in read_reports().items() if module.bug.severity == "high"]
    subjects = [subject_of_report(report) for report in reports]
    suite = run_suite(stack, [*(each.test_id for each in subjects), "--examples=0"], quiet=True)
    tests, packages = {test.id: test for test in suite.tests}, suite.stack.packages
    roles = {each.test_id: role_shown(tests[each.test_id], each) for each in subjects}
    with forking(stack) as run:
        tried = [each for each in subjects if roles[each.test_id]]
        faults = {each.module.report: fault_of_issue(each, tests[each.test_id], packages, run) for each in tried}
    faults = {report: fault for report, fault in faults.items() if fault}
    for role, words in {BUG: "Shown", FIX: "Absent", None: "Not run"}.items():
        names = [each.module.report for each in subjects if roles[each.test_id] == role]
        print(f"{words} on {stack.name}: {len(names)}", *names)
    print(f"Faults: {len(faults)}", *(f"{report} {fault}" for report, fault in faults.items()), sep="\n")
    return bool(faults or not tried)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", metavar="REPORT", help="by default, all of them")
    parser.add_argument("--stack", help="use this stack of the matrix alone, for the ratio")
    parser.add_argument("--issue", action="store_true", help="by default, of the reports of high severity")
    parser.add_argument(
        "--with", dest="requirements", action="append", default=[], help="for --issue: change a package"
    )
    args = parser.parse_args()
    if args.issue:
        return check_issues(prepare(read_source(args.stack or DEFAULT, MATRIX), args.requirements), args.reports)
    stacks = locked_stacks()
    if args.stack and args.stack not in stacks:
        raise BadInput(f"{args.stack} is not a locked CPU stack of the matrix")
    subjects = [subject_of_report(name) for name in args.reports or read_reports()]
    others = (f"{each.module.report}::{test}" for each in subjects for test in other_faults(each))
    subjects += [subject_of_report(name) for name in others]
    subjects = {subject.test_id: subject for subject in subjects}
    wanted = {(key, role): names for key in subjects for role, names in candidates(subjects[key], stacks).items()}

    tally, disagreements, costs = Counter(), [], {}
    for name in [args.stack] if args.stack else stacks:
        here = [(key, role) for (key, role), names in wanted.items() if name in names]
        if not here:
            continue
        stack = prepare(read_source(name, MATRIX))
        if subprocess.run([stack.python, "-c", IS_ABSENT], cwd=os.sep, env=stack_environment(stack)).returncode:
            sys.exit(f"{name} has gnnrepro installed")
        tests, _ = in_pytest(stack, [subjects[key] for key in dict(here)])
        for key, role in here:
            if role == role_shown(tests[key], subjects[key]):
                del wanted[key, role]
                code, output, cost = alone(stack, subjects[key])
                tally[role] += 1
                if not agrees(role, subjects[key], code, output):
                    disagreements.append((key, name, role, code, output.strip().rpartition("\n")[2]))
                    print(f"{key} on {name}:\n{output}", file=sys.stderr)
                elif subjects[key].test == REPORTED:
                    costs.setdefault(name, {})[key] = cost
        print(f"{name}: done, with {tally.total()} scripts run so far", file=sys.stderr, flush=True)

    untried = sorted(key for key, role in wanted if role == BUG and not args.stack)
    print(f"{len(subjects)} scripts. Runs on a stack that " + "; ".join(f"{role}: {n}" for role, n in tally.items()))
    print(f"No stack shows the bug of: {', '.join(untried) or 'none'}")
    unrun = sorted(key for (key, role), names in wanted.items() if role == FIX and names and not args.stack)
    print(f"The suite passes on no stack that is predicted to have the fix of: {', '.join(unrun) or 'none'}")
    print(f"Disagreements: {len(disagreements)}")
    if disagreements:
        print("\n| Test | Stack | By the suite, it | Exit code | Last line |\n|---|---|---|---|---|")
        print("\n".join(f"| {' | '.join(map(str, row))} |" for row in disagreements))
    if costs:
        name = max(costs, key=lambda name: len(costs[name]))
        print_ratio(name, [subjects[key] for key in costs[name]], costs[name].values())
    return bool(disagreements or untried)


def print_ratio(name, subjects, costs):
    _, together = in_pytest(prepare(read_source(name, MATRIX)), subjects)
    apart = Cost(*map(sum, zip(*costs, strict=True)))
    print(f"\n{len(subjects)} reporters' cases on {name}:")
    for clock, scripts, suite in zip(("CPU", "Wall"), apart, together, strict=True):
        print(f"  {clock}: {scripts:.1f} s as scripts, {suite:.1f} s in one pytest run, ratio {scripts / suite:.1f}")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BadInput as error:
        sys.exit(str(error))

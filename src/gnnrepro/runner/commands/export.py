"""Print a script that needs only the framework, prints the versions, and fails when the bug is present."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gnnrepro.model.errors import BadInput, Exit
from gnnrepro.runner.commands import options
from gnnrepro.runner.export.hunt_subjects import subject_of_finding
from gnnrepro.runner.export.issue import issue_for
from gnnrepro.runner.export.measurement import measure
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.subjects import Subject, other_faults, subject_of_report
from gnnrepro.runner.processes import progress
from gnnrepro.runner.stacks.matrix import DEFAULT
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import check_requirements, prepare


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT", help="a report's name, one of its test ids, or a finding's file")
    parser.add_argument("--cell", default="", metavar="PATTERN", help="a cell, or part of one, such as bf16 or cuda")
    parser.add_argument("--issue", action="store_true", help="run it, and print a bug report in Markdown to paste")
    parser.add_argument("--stack", metavar="STACK", help=f"for --issue: {options.STACK_HELP} (default: {DEFAULT})")
    options.add_with(parser)
    options.add_matrix(parser)


def main(args: Namespace) -> Exit:
    path = Path(args.report)
    is_finding = path.suffix.lower() == ".json" or (path.suffix != ".py" and os.path.isfile(path))
    if is_finding and args.cell:
        raise BadInput(f"{path}: a finding names its own cell, so it takes no --cell")
    if is_finding and args.issue:
        raise BadInput(f"{path}: --issue takes a report, and this is a finding. `gnnrepro new` starts a report")
    if (args.stack or args.requirements) and not args.issue:
        raise BadInput("--stack and --with need --issue, since a plain export runs nothing")
    subject = subject_of_finding(path) if is_finding else subject_of_report(args.report, args.cell)
    text = _issue(subject, args) if args.issue else script_for(subject)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # What Python reads a script as, whatever the locale.
    print(text, end="")
    for test in [] if is_finding else other_faults(subject):
        progress(f"this report has another fault: gnnrepro export {subject.module.report}::{test}")
    return Exit.GOOD


def _issue(subject: Subject, args: Namespace) -> str:
    stack = prepare(read_source(args.stack or DEFAULT, args.matrix), check_requirements(args.requirements))
    run, evidence = measure(subject, stack)
    if evidence.why_long:
        progress(f"this issue has the long script, since {evidence.why_long}")
    return issue_for(subject, run, evidence)

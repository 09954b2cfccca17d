"""Print a script that needs only the framework, prints the versions, and fails when the bug is present."""

import io
import sys
from argparse import ArgumentParser, Namespace

from gnnrepro.model.errors import Exit
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.subjects import subject_of_report, tests_of_other_faults
from gnnrepro.runner.processes import progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT", help="a report's name, one of its test ids, or a finding's file")
    parser.add_argument("--cell", default="", metavar="PATTERN", help="a cell, or part of one, such as bf16 or cuda")


def main(args: Namespace) -> Exit:
    subject = subject_of_report(args.report, args.cell)
    script = script_for(subject)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # What Python reads a script as, whatever the locale.
    print(script, end="")
    for test in tests_of_other_faults(subject):
        progress(f"this report has another fault: gnnrepro export {subject.module.report}::{test}")
    return Exit.GOOD

"""Print a script that needs only the framework, prints the versions, and fails when the bug is present."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gnnrepro.model.errors import BadInput, Exit
from gnnrepro.runner.export.hunt_subjects import subject_of_finding
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.subjects import other_faults, subject_of_report
from gnnrepro.runner.processes import progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT", help="a report's name, one of its test ids, or a finding's file")
    parser.add_argument("--cell", default="", metavar="PATTERN", help="a cell, or part of one, such as bf16 or cuda")


def main(args: Namespace) -> Exit:
    path = Path(args.report)
    is_finding = path.suffix.lower() == ".json" or (path.suffix != ".py" and os.path.isfile(path))
    if is_finding and args.cell:
        raise BadInput(f"{path}: a finding names its own cell, so it takes no --cell")
    subject = subject_of_finding(path) if is_finding else subject_of_report(args.report, args.cell)
    script = script_for(subject)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # What Python reads a script as, whatever the locale.
    print(script, end="")
    for test in [] if is_finding else other_faults(subject):
        progress(f"this report has another fault: gnnrepro export {subject.module.report}::{test}")
    return Exit.GOOD

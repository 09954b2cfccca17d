"""Find the release of one package that broke a test. To find a fix, give the newer release as --good."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from packaging.version import Version

from gnnrepro.model.catalogue import read_modules, read_reports
from gnnrepro.model.errors import BadInput, CannotTell, Exit
from gnnrepro.model.files import check_writable, write_json
from gnnrepro.model.ids import IMPORT_TEST_IDS, parse_id
from gnnrepro.model.packages import package_name
from gnnrepro.model.results import Run
from gnnrepro.runner.bisection import Bisection, bisect
from gnnrepro.runner.commands import options
from gnnrepro.runner.processes import progress
from gnnrepro.runner.stacks.releases import releases_of
from gnnrepro.runner.stacks.sources import Source, read_source
from gnnrepro.runner.stacks.stack import base_of, check_requirements, prepare, saying_how_to_fetch
from gnnrepro.runner.suite_runs import replay
from gnnrepro.runner.yaml_files import suggestion


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("test", metavar="TEST", help="a test id, with or without its cell, or a report's name")
    add("--stack", required=True, metavar="STACK", help=options.STACK_HELP)
    add("--package", required=True, metavar="NAME", help="the package whose release changes")
    add("--good", required=True, metavar="V", help="a release on which the test behaves right")
    add("--bad", required=True, metavar="V", help="a release on which it fails")
    add("--json", type=Path, metavar="FILE", help="write the answer as JSON")
    options.add_with(parser)
    options.add_matrix(parser)


def main(args: Namespace) -> Exit:
    tests, package = _test_ids(args.test), package_name(args.package)
    good, bad = _version("--good", args.good), _version("--bad", args.bad)
    if good == bad:
        raise BadInput("--good and --bad name the same release")
    requirements = check_requirements(args.requirements)
    check_requirements([f"{package}=={good}"])
    check_writable(args.json)
    source = read_source(args.stack, args.matrix)

    def attempt(release: str, inputs: dict[str, str]) -> Run:
        return replay(prepare(source, [*requirements, f"{package}=={release}"]), inputs)

    try:
        found = bisect(
            _releases(source, package, good, bad), tests, attempt, lambda line: progress(f"{package} {line}")
        )
    except CannotTell as error:
        raise CannotTell(f"cannot bisect {args.test}: {error}") from None
    if args.json:
        write_json(
            args.json, {"format": 1, "package": package, "finds": "break" if good < bad else "fix", **asdict(found)}
        )
    print(_describe(found, package, is_fix=good > bad))
    return Exit.GOOD


def _version(option: str, text: str) -> Version:
    try:
        return Version(text)
    except ValueError:  # Also from a number that is too long to read.
        raise BadInput(f"{option} {text[:80]}: not a version such as 2.3.1") from None


def _releases(source: Source, package: str, good: Version, bad: Version) -> list[str]:
    with saying_how_to_fetch([*source.arguments, f"--with={package}=={bad}"]):
        listed = releases_of(package, *base_of(source)[1:])
    if not listed:
        raise BadInput(f"--package {package}: no release of it was found")
    low, high = sorted((good, bad))
    spelling = {release: str(release) for release in listed}
    for end in (good, bad):
        if end not in spelling and not end.is_prerelease and not end.local:
            nearest = [*sorted(r for r in listed if r < end)[-1:], *sorted(r for r in listed if r > end)[:1]]
            raise BadInput(f"{package} has no release {end}; nearest are {' and '.join(map(str, nearest))}")
    ordered = sorted({low, high, *(release for release in listed if low < release < high)}, reverse=good > bad)
    return [spelling.get(release, str(release)) for release in ordered]


def _test_ids(typed: str) -> list[str]:
    every = list(IMPORT_TEST_IDS.values())
    about_report = []
    for module in read_modules():
        for check in module.checks.values():
            ids = [module.id_of(check, cell) for cell in check.cells]
            every += ids
            if module.report == typed.lower().replace("-", "_") and check.xfail is not None:
                about_report += ids
    chosen = about_report or [test for test in every if test == typed or test.startswith((f"{typed}[", f"{typed}::"))]
    if not chosen:
        choices = {*read_reports(), *(parse_id(test).without_cell for test in every)}
        raise BadInput(f"`{typed}` is neither a test id nor a report's name.{suggestion(typed, choices)}")
    return chosen


def _describe(found: Bisection, package: str, is_fix: bool) -> str:
    good, bad = f"{package} {found.last_good}", f"{package} {found.first_bad}"
    lines = [f"Last bad: {bad}", f"First good: {good}"] if is_fix else [f"Last good: {good}", f"First bad: {bad}"]
    lines.append("Failure: " + found.failure.partition("\n")[0])
    if found.skipped:
        lines.append(f"Skipped, as they could not be installed or judged: {', '.join(found.skipped)}")
    if found.unjudged:
        lines.append(f"The change may lie in one of these: {', '.join(found.unjudged)}")
    return "\n".join([*lines, f"Runs: {found.runs}"])

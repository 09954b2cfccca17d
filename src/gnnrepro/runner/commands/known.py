"""List the recorded bugs that a stack's versions predict, silent wrong values first. Nothing is built or run."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gnnrepro.model import results
from gnnrepro.model.catalogue import read_bugs
from gnnrepro.model.errors import Exit
from gnnrepro.model.files import check_writable, write_json
from gnnrepro.runner.commands import options
from gnnrepro.runner.documents import Block, Heading, Item, as_text
from gnnrepro.runner.lookup import report_text
from gnnrepro.runner.lookup.predictions import (
    WORST_FIRST,
    Prediction,
    Upgrade,
    predict,
    releases_named,
    smallest_upgrade,
)
from gnnrepro.runner.lookup.stack_versions import read_versions, versions_at_hand
from gnnrepro.runner.lookup.versions import Versions

_HEADINGS = {
    results.WRONG_VALUE: "Silent wrong values",
    results.CRASH: "Crashes",
    results.HANG: "Hangs",
    results.RAISED: "Exceptions",
}
_NAMES_SHOWN = 6
Listed = Sequence[tuple[Prediction, Upgrade | None]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "stack",
        nargs="?",
        metavar="STACK",
        help=f"{options.STACK_HELP}; a results file; the output of collect_env or pip list; or - for standard input "
        "(default: what is piped in, or else the active environment, or else the default stack)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the list as JSON too")
    options.add_matrix(parser)


def main(args: Namespace) -> Exit:
    check_writable(args.json)
    versions = versions_at_hand(args.matrix) if args.stack is None else read_versions(args.stack, args.matrix)
    modules = read_bugs().values()
    predictions = [predict(module, versions) for module in modules]
    present = sorted((each for each in predictions if each.applies), key=_worst_first)
    releases = releases_named(modules)
    with_upgrades = [(each, smallest_upgrade(each, versions, releases)) for each in present]
    listed = [(each, upgrade) for each, upgrade in with_upgrades if not _is_on_purpose(each)]
    breaks = [(each, upgrade) for each, upgrade in with_upgrades if _is_on_purpose(each)]
    undecided = [each for each in predictions if each.applies is None and not _is_on_purpose(each)]
    if args.json:
        write_json(args.json, _as_json(versions, listed, breaks, undecided))
    summary = _summary(versions, listed, breaks, len(modules))
    sys.stdout.write(as_text([*summary, *_lists(listed), *_doubts(undecided)]))
    return Exit.CANNOT_TELL if undecided and not listed else Exit.GOOD


def _is_on_purpose(prediction: Prediction) -> bool:
    assert prediction.module.bug
    return prediction.module.bug.on_purpose


def _worst_first(prediction: Prediction) -> tuple[int, bool, bool]:
    assert prediction.module.bug
    return WORST_FIRST.index(prediction.kind), prediction.cuda_only, prediction.module.bug.pitfall


def _summary(versions: Versions, listed: Listed, breaks: Listed, recorded: int) -> Iterator[Block]:
    yield f"Stack {versions.name}: {versions}"
    yield from versions.notes
    yield "This is a look-up of versions, not a run. `gnnrepro run` tests the stack itself."
    fixable = sum(1 for _, upgrade in listed if upgrade)
    yield f"{len(listed)} of {recorded} reports apply. By their ranges, an upgrade fixes {fixable}."
    if breaks:
        yield f"Not listed: breaks made on purpose ({len(breaks)}). `gnnrepro scan` finds those that your code meets."
    for prediction, _ in listed:
        if prediction.module.bug and (library := prediction.module.bug.breaks_import):
            yield f"Start with {prediction.module.report}: it predicts that {library} does not import."


def _lists(listed: Listed) -> Iterator[Block]:
    for kind, heading in _HEADINGS.items():
        group = [(prediction, upgrade) for prediction, upgrade in listed if prediction.kind == kind]
        if group:
            yield Heading(f"{heading} ({len(group)}):")
        for prediction, upgrade in group:
            module, symptoms = prediction.module, prediction.symptoms
            cells = dict.fromkeys(cell for symptom in symptoms for cell in symptom.cells)
            details = [
                ("Only in cells", ", ".join(cells) if all(symptom.cells for symptom in symptoms) else ""),
                ("Upgrade", report_text.upgrade_in_words(upgrade)),
                *report_text.advice_of(module),
            ]
            yield Item(
                report_text.heading_of(module, report_text.labels_of(module, prediction)), report_text.stated(details)
            )


def _doubts(undecided: Sequence[Prediction]) -> Iterator[Block]:
    by_doubt: dict[str, list[str]] = {}
    for prediction in undecided:
        by_doubt.setdefault(prediction.doubts[0], []).append(prediction.module.report)
    if undecided:
        yield Heading(f"Cannot be told from these versions ({len(undecided)}):")
    for doubt, names in by_doubt.items():
        yield Item(
            f"Depending on {doubt}: {', '.join(names) if len(names) <= _NAMES_SHOWN else f'{len(names)} reports'}"
        )


def _reports_as_json(listed: Listed) -> list[dict[str, Any]]:
    return [
        {
            "report": prediction.module.report,
            "kind": prediction.kind,
            "cells": prediction.cells,
            "cuda_only": prediction.cuda_only,
            **report_text.record_as_json(prediction.module, prediction.symptoms, upgrade),
        }
        for prediction, upgrade in listed
    ]


def _as_json(versions: Versions, listed: Listed, breaks: Listed, undecided: Sequence[Prediction]) -> dict[str, Any]:
    return {
        "format": 1,
        "stack": {"name": versions.name, "packages": dict(sorted(versions.exact.items()))},
        "reports": _reports_as_json(listed),
        "breaks_on_purpose": _reports_as_json(breaks),
        "undecided": [{"report": each.module.report, "depends_on": each.doubts} for each in undecided],
    }

"""Name the reports that match a traceback, a log or a description, best first. Nothing is built or run."""

import io
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.errors import BadInput, Exit
from gnnrepro.model.files import check_writable, write_json
from gnnrepro.runner.documents import Block, Heading, Item, as_text
from gnnrepro.runner.lookup import report_text
from gnnrepro.runner.lookup.evidence import LIKELY, POSSIBLE
from gnnrepro.runner.lookup.matches import Explanation, Match, explain
from gnnrepro.runner.lookup.pasted import blocks_of
from gnnrepro.runner.lookup.predictions import Prediction, Upgrade, predict, releases_named, smallest_upgrade
from gnnrepro.runner.lookup.stack_versions import STANDARD_INPUT, read_versions
from gnnrepro.runner.lookup.versions import Versions
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks.matrix import MATRIX

_POSSIBLE_IN_FULL = 3


class _Checked(NamedTuple):
    match: Match
    prediction: Prediction | None = None  # For the user's stack, if one was named.
    upgrade: Upgrade | None = None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="or the words themselves, in quotes (default: standard input)",
    )
    parser.add_argument("--stack", metavar="STACK", help="check each match against its versions; as for `known`")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the matches as JSON too")
    parser.add_argument("--matrix", type=Path, default=MATRIX, metavar="FILE", help="a matrix file of your own")


def main(args: Namespace) -> Exit:
    check_writable(args.json)
    if args.stack == args.file == STANDARD_INPUT:
        raise BadInput("the text and --stack cannot both come from standard input")
    versions = None if args.stack is None else read_versions(args.stack, args.matrix)
    name, file = _open(args.file)
    with file:
        explanation = explain(blocks_of(file, name), read_reports())
    if explanation.is_empty:
        raise BadInput(f"{name}: is empty; give a traceback, a log or a description")
    checked = [_check(match, versions) if versions else _Checked(match) for match in explanation.matches]
    checked.sort(key=lambda each: (each.match.confidence != LIKELY, _is_ruled_out(each)))
    if args.json:
        write_json(args.json, _as_json(explanation, checked))
    sys.stdout.write(redact(as_text(_in_words(explanation, checked, versions))))
    return Exit.GOOD if checked or explanation.mismatches else Exit.FINDING


def _open(argument: str) -> tuple[str, IO[bytes]]:
    if argument == "-":
        if sys.stdin and sys.stdin.isatty():
            progress(f"paste the text, then press {'Ctrl-Z and Enter' if os.name == 'nt' else 'Ctrl-D'}")
        return "standard input", sys.stdin.buffer if sys.stdin else io.BytesIO()
    looks_like_path = re.search(r"^(?:[.~]*/|\w:\\)|^[^:\n]*\.(?:txt|log|out|err|ipynb|json)$|^\S*$", argument, re.I)
    if not looks_like_path and not os.path.exists(argument):
        return "the text", io.BytesIO(argument.encode(errors="replace"))
    try:
        return argument, open(os.path.expanduser(argument), "rb")
    except OSError as error:
        hint = f". To search for this word, pipe it in: echo {argument} | gnnrepro explain" * argument.isidentifier()
        raise BadInput(f"{argument}: cannot be read: {error.strerror}{hint}") from None


def _check(match: Match, versions: Versions) -> _Checked:
    prediction = predict(match.module, versions, match.symptoms)
    if prediction.applies is False:
        match = replace(match, confidence=POSSIBLE)
    if match.module.is_mistake:
        return _Checked(match, prediction)
    return _Checked(match, prediction, smallest_upgrade(prediction, versions, releases_named(read_reports().values())))


def _is_ruled_out(checked: _Checked) -> bool:
    return checked.prediction is not None and checked.prediction.applies is False


def _in_words(explanation: Explanation, checked: Sequence[_Checked], versions: Versions | None) -> Iterator[Block]:
    if versions:
        yield f"Stack {versions.name}: {versions}"
        yield from versions.notes
    if explanation.mismatches:
        yield Heading("Binary mismatch:")
        yield from (Item(f"{each.cause}.", (("What to do", each.advice),)) for each in explanation.mismatches)
    for confidence in (LIKELY, POSSIBLE):
        group = [each for each in checked if each.match.confidence == confidence]
        if group:
            yield Heading(f"{confidence.capitalize()}:")
        for place, each in enumerate(group):
            module = each.match.module
            in_full = confidence == LIKELY or place < _POSSIBLE_IN_FULL
            heading = report_text.heading_of(module, report_text.labels_of(module, each.prediction))
            yield Item(heading, _details(each) if in_full else report_text.stated(report_text.advice_of(module)))
    if not checked and not explanation.mismatches:
        yield f"None of the {len(read_reports())} reports matches."
        yield f"The last error read: {explanation.last_error}" if explanation.last_error else "The text holds no error."
        yield "`gnnrepro known` lists the bugs of your versions, and `gnnrepro new` starts a report."


def _details(checked: _Checked) -> report_text.Details:
    match, prediction, upgrade = checked
    bug = match.module.bug
    assert bug
    details = [("Your text", match.seen), ("Why", match.why), ("Cause", match.module.story)]
    if bug.mistake:
        is_ruled_out = _is_ruled_out(checked)
        details.append(("Affected", report_text.affected(match.symptoms) * is_ruled_out))
        details.append(("Your stack", "is outside that range, so the cause is probably another" * is_ruled_out))
        return report_text.stated([*details, ("Unconfirmed", bug.unconfirmed), *report_text.advice_of(match.module)])
    details.append(("Affected", report_text.affected(match.symptoms)))
    details.append(("Measured clean on a CPU", report_text.releases(bug.clean.items())))
    details.append(("Measured clean on CUDA", report_text.releases(bug.clean_on_cuda.items())))
    details.append(("Fix", bug.fix or ("" if bug.pitfall or bug.on_purpose else "no upstream change is recorded")))
    if prediction and prediction.applies:
        details.append(("Your stack", "is in the affected range"))
        details.append(("Upgrade", report_text.upgrade_in_words(upgrade) if upgrade or not bug.on_purpose else ""))
    elif prediction and prediction.doubts:
        details.append(("Your stack", f"it depends on {' and '.join(prediction.doubts)}"))
    elif prediction:
        details.append(("Your stack", "is outside the affected range, so this is another fault or a wider range"))
    return report_text.stated([*details, *report_text.advice_of(match.module)])


def _as_json(explanation: Explanation, checked: Sequence[_Checked]) -> dict[str, Any]:
    matches = [
        {
            "report": match.module.report,
            "confidence": match.confidence,
            "why": match.why,
            "cause": " ".join(match.module.story.split()),
            "applies": prediction.applies if prediction else None,
            **report_text.record_as_json(match.module, match.symptoms, upgrade),
        }
        for match, prediction, upgrade in checked
    ]
    return {"format": 1, "matches": matches, "mismatches": [each._asdict() for each in explanation.mismatches]}

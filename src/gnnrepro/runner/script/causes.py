"""Which recorded report explains what a script showed."""

from collections.abc import Mapping
from typing import NamedTuple

from gnnrepro.model.catalogue import Module, read_reports
from gnnrepro.model.script_runs import Log
from gnnrepro.runner.lookup.evidence import LIKELY
from gnnrepro.runner.lookup.matches import explain
from gnnrepro.runner.script.divergences import Divergence


class Cause(NamedTuple):
    module: Module
    is_fixed: bool = False  # The baseline has the bug, and the candidate does not.
    condition: str = ""  # What else has to hold, which the run does not show.

    def __str__(self) -> str:
        change = ", which the baseline has and the candidate has not" * self.is_fixed
        return f"{self.module.labelled()}{change}{f', if {self.condition}' * bool(self.condition)}: {self.module.title}"


def of_failure(text: str, packages: Mapping[str, str]) -> tuple[list[Cause], str]:
    """As `gnnrepro explain` answers, for the reports that these versions can have; and its advice on a mismatch."""
    found = explain([text + "\n"], read_reports())
    fitting = [each for each in found.matches if each.seen and any(symptom.applies(packages) for symptom in each.symptoms)]
    causes = [Cause(each.module, condition="" if each.confidence == LIKELY else "more than its words fit") for each in fitting]
    return causes, " ".join(f"{each.cause}. {each.advice}" for each in found.mismatches)


def of_divergence(found: Divergence, log: Log, before: Mapping[str, str], after: Mapping[str, str]) -> list[Cause]:
    return []

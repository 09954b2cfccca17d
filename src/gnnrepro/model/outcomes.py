"""From what a test did to its outcome. Pure functions."""

from __future__ import annotations

from typing import Mapping, Sequence

from gnnrepro.model import results
from gnnrepro.model.catalogue import Module
from gnnrepro.model.packages import PYG_EXTENSIONS, describe_libraries, describe_ranges
from gnnrepro.model.record import Symptom
from gnnrepro.model.results import Failure, Result

_UNEXPLAINED = {results.CRASH: results.CRASHED, results.HANG: results.HUNG}


def known(failure: Failure, report: str, graph: str = "") -> Result:
    return Result("", results.KNOWN, report, str(failure), failure.kind, graph)


def unexplained(failure: Failure, module: Module | None, graph: str = "") -> Result:
    outcome = _UNEXPLAINED.get(failure.kind, results.FAILED)
    return Result("", outcome, module.report if module else "", str(failure), failure.kind, graph)


def judge_failure(failure: Failure, module: Module, expected: Sequence[Symptom], graph: str = "") -> Result:
    if any(symptom.matches(failure) for symptom in expected):
        return known(failure, module.report, graph)
    return unexplained(failure, module, graph)


def judge_success(module: Module, expected: Sequence[Symptom], packages: Mapping[str, str], on_gpu: bool) -> Result:
    expected = [symptom for symptom in expected if not symptom.machine]
    if module.bug and module.bug.breaks_import:
        # An import that no range of versions predicts fails on some builds only, so one that works is not a fix.
        expected = [symptom for symptom in expected if any(symptom.on.values())]
    if not expected or (module.bug and module.bug.unconfirmed):
        return Result("", results.PASSED, module.report)
    message = (
        f"behaved right on {describe_libraries(packages)}, where the record expects {expected[0]} "
        f"({describe_ranges(expected[0].on)}). If upstream has fixed it, edit BUG in {module.path.name}: "
        f"end that range below this release, add the release to `clean{'_on_cuda' * on_gpu}`, and name the `fix`."
    )
    if on_gpu and module.bug and not module.bug.confirmed_on_cuda:
        message += " It has never been seen on a GPU, so its `cells` may have to leave out CUDA."
    return Result("", results.FIXED, module.report, message)


def judge_import(library: str, failure: Failure, reports: Mapping[str, Module], packages: Mapping[str, str]) -> Result:
    # PyG's extensions all load in the same way, so one report may explain several.
    alike = PYG_EXTENSIONS if library in PYG_EXTENSIONS else (library,)
    for module in reports.values():
        explains = module.bug and module.bug.breaks_import in alike
        for symptom in module.bug.symptoms if module.bug and explains else ():
            if symptom.applies(packages) and symptom.matches(failure):
                return known(failure, module.report)
    return unexplained(failure, None)

"""Running one test in one cell, over all its inputs. This is the side that imports the libraries."""

from __future__ import annotations

import importlib.util
import random
import re
import sys
import traceback
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, NamedTuple

from gnnrepro.harness import judging, probes
from gnnrepro.harness.cell import Cell, NotRun
from gnnrepro.harness.compare import Comparisons, WrongValueError
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.model import literals, results
from gnnrepro.model.catalogue import Module, read_module, read_reports
from gnnrepro.model.cells import AXES
from gnnrepro.model.record import Symptom
from gnnrepro.model.results import Failure, Result

_ATTRIBUTE_OF_AXIS = {"device": "device", "precision": "precision", "sampler": "sampled"}


class Job(NamedTuple):
    root: str
    path: str
    check: str
    cell: str
    seed: int
    examples: int
    graph: str  # Replay this input alone, if it is given.


class _Expectation(NamedTuple):
    report: str
    symptom: Symptom
    when: Callable[[Any], object] | None
    strict: bool


class _Unexplained(Exception):
    """Tells Hypothesis to shrink."""


class _WatchedCell(Cell):
    """Notes what a test reads, since a test that ignores an axis passes in cells that it never tried."""

    def __init__(self, name: str) -> None:
        self.read: set[str] = set()
        super().__init__(name)

    def __getattribute__(self, name: str) -> Any:
        super().__getattribute__("read").add(name)
        return super().__getattribute__(name)


def parse_input(text: str) -> Any:
    return literals.parse(text, {"Graph": Graph, "HeteroGraph": HeteroGraph})


def failure_of(error: BaseException) -> Failure:
    kind = results.WRONG_VALUE if isinstance(error, WrongValueError) else results.RAISED
    # DGL puts the time before a message, and its native stack after it.
    text = re.sub(r"^\[\d\d:\d\d:\d\d\] ", "", str(error).partition("\nStack trace:")[0].strip())
    return Failure(kind, text, tuple(cls.__name__ for cls in type(error).__mro__))


@lru_cache(maxsize=None)
def load(path: str) -> Any:
    name = f"gnnrepro_{Path(path).parent.name}_{Path(path).stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


class Execution:
    def __init__(self, job: Job, announce: Callable[[str], None]) -> None:
        """`announce` hears of each input before it runs, so that a crash cannot take it along."""
        self.job, self.announce = job, announce
        self.module: Module = read_module(Path(job.path))
        self.cell = _WatchedCell(job.cell)
        self.test: Any = None
        self.expectations: list[_Expectation] = []
        self.known: Result | None = None
        self.reproduced = False
        self.unexplained: Result | None = None
        self.traceback = ""

    def run(self) -> Result:
        try:
            self._check_support()
            self.test = getattr(load(self.job.path), self.job.check)
            self._gather_expectations()
            return self._run_inputs()
        except NotRun as reason:
            return self.unexplained or self._not_run(str(reason))
        except Exception as error:
            # A failure arrives as _Unexplained, or as Hypothesis's own error if it does not repeat.
            return self.unexplained or self._judge_error_outside_the_test(error)

    def _judge_error_outside_the_test(self, error: Exception) -> Result:
        self.traceback = traceback.format_exc()
        refusal = probes.refusal_in(str(error), self.job.cell)
        return self._not_run(refusal) if refusal else judging.unexplained(failure_of(error), self.module)

    def _not_run(self, reason: str) -> Result:
        retired = self.module.bug.retired if self.module.bug else ()
        on_purpose = any(reason == f"{api} is absent" for api in retired)
        return Result("", results.NOT_RUN, self.module.report, reason, retired=on_purpose)

    def _check_support(self) -> None:
        libraries = self.module.libraries_for(self.job.cell)
        reason = probes.why_unsupported(self.job.cell, libraries, self.module.loader)
        if reason:
            raise NotRun(reason)
        bug = self.module.bug
        apis = bug.apis if bug and not bug.breaks_import else ()
        for api in (*apis, *self.module.checks[self.job.check].needs):
            if not probes.has_api(api):
                raise NotRun(f"{api} is absent")

    def _gather_expectations(self) -> None:
        packages, cell = probes.installed_packages(), self.job.cell
        for symptom in self.module.symptoms_for(self.job.check, cell, packages):
            self.expectations.append(_Expectation(self.module.report, symptom, self.test.xfail_when, True))
        for report, label, when in getattr(self.test, "meets", ()):
            bug = read_reports(Path(self.job.root))[report].bug
            for symptom in bug.symptoms if bug else ():
                if symptom.label == label and symptom.applies(packages, cell):
                    self.expectations.append(_Expectation(report, symptom, when, False))
        for expected in self.expectations:
            if hasattr(self.test, "inputs") and expected.symptom.kind == results.WRONG_VALUE and not expected.when:
                raise TypeError(f"{self.job.check} expects a wrong value, so it needs `when=` to say on which inputs")

    def _run_inputs(self) -> Result:
        inputs = getattr(self.test, "inputs", None)
        replaying = bool(inputs and self.job.graph)
        compared = Comparisons.made
        if inputs is None:
            self._try()
        else:
            for value in [parse_input(self.job.graph)] if replaying else inputs.pinned:
                self._try(value)
        # Strictness rests on the pinned inputs alone, so that no seed can change it.
        missed = [] if self.reproduced or replaying else [item.symptom for item in self.expectations if item.strict]
        if inputs and not replaying and self.job.examples:
            self._search(inputs.strategy)

        success = judging.judge_success(self.module, missed, probes.installed_packages())
        if self.known and (success.outcome == results.PASSED or self.known.report != self.module.report):
            return self.known
        if Comparisons.made == compared:
            raise TypeError(f"{self.job.check} compared nothing: it must reach assert_close or assert_equal")
        self._check_axes_were_used()
        return success

    def _search(self, strategy: Any) -> None:
        import hypothesis

        @hypothesis.seed(zlib.crc32(f"{self.job.seed}{self.module.path.name}{self.job.check}{self.job.cell}".encode()))
        @hypothesis.settings(
            max_examples=self.job.examples,
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(strategy)
        def search(value: Any) -> None:
            try:
                self._try(value)
            except NotRun:  # The pinned inputs ran, so only this input reaches an operator that is refused.
                hypothesis.reject()

        search()

    def _try(self, *value: Any) -> None:
        graph = repr(value[0]) if value else ""
        self.announce(graph)
        _seed_libraries(self.job.seed)
        try:
            with Cell(self.job.cell).autocast():
                self.test(self.cell, *value)
        except NotRun:
            raise
        except BaseException as error:  # A test that calls sys.exit() or pytest.skip() has failed too.
            self._note_failure(error, graph, value)

    def _note_failure(self, error: BaseException, graph: str, value: tuple[Any, ...]) -> None:
        failure = failure_of(error)
        for report, symptom, when, strict in self.expectations:
            if symptom.matches(failure) and (when is None or not value or when(*value)):
                if not self.known or (strict and not self.reproduced):
                    self.known, self.traceback = judging.known(failure, report, graph), _traceback_of(error)
                self.reproduced |= strict
                return
        refusal = probes.refusal_in(failure.text, self.job.cell) if failure.kind == results.RAISED else ""
        if refusal:
            raise NotRun(refusal)
        # Hypothesis runs the smallest failing input last, so that is the one that stays.
        self.unexplained, self.traceback = judging.unexplained(failure, self.module, graph), _traceback_of(error)
        raise _Unexplained

    def _check_axes_were_used(self) -> None:
        cells = [cell.split("-") for cell in self.module.checks[self.job.check].cells]
        for axis, settings in zip(AXES, zip(*cells)):
            if len(set(settings)) > 1 and _ATTRIBUTE_OF_AXIS[axis] not in self.cell.read:
                raise TypeError(f"{self.job.check} ignores the cell's {axis}: use it, or say why not in `only`")


def _traceback_of(error: BaseException) -> str:
    from_the_test = error.__traceback__.tb_next if error.__traceback__ else None
    return "".join(traceback.format_exception(type(error), error, from_the_test))


def _seed_libraries(seed: int) -> None:
    random.seed(seed)
    torch = sys.modules["torch"]
    # torch.manual_seed walks the Python stack for every lazy backend, which costs more than most tests.
    getattr(torch, "default_generator", torch).manual_seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed % 2**32)
    if hasattr(sys.modules.get("dgl"), "random"):
        sys.modules["dgl"].random.seed(seed % 2**31)

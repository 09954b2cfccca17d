"""The suite as pytest nodes."""

from __future__ import annotations

import shlex
import time
from dataclasses import replace
from typing import Any, Iterator

import pytest

from gnnrepro.harness.in_pytest.dispatcher import Answer, Dispatcher
from gnnrepro.harness.in_worker.jobs import Job
from gnnrepro.model import results
from gnnrepro.model.catalogue import Check, Module, read_module
from gnnrepro.model.cells import CellName, cell_matches
from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import package_name
from gnnrepro.model.results import Result

DISPATCHER = pytest.StashKey[Dispatcher]()


class ModuleFile(pytest.File):
    def collect(self) -> Iterator[CellTest]:
        try:
            module = read_module(self.path)
        except BadInput as error:
            raise self.CollectError(str(error)) from None
        for check in module.checks.values():
            for cell in check.cells:
                yield CellTest.from_parent(self, name=f"{check.name}[{cell}]", module=module, check=check, cell=cell)


class SuiteTest(pytest.Item):
    """Runs in the worker, and turns its outcome into pytest's pass, xfail, skip or fail."""

    result: Result | None = None

    def ask(self, dispatcher: Dispatcher) -> Answer:
        raise NotImplementedError

    def rerun_line(self, result: Result) -> str:
        option = self.config.option
        start = f"gnnrepro run {option.stack_arguments} --" if option.stack_arguments else "pytest"
        return " ".join([start, *map(shlex.quote, results.rerun_words(result, option.seed))])

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.xfail.Exception):  # pytest would format its own frames, at length.
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def runtest(self) -> None:
        dispatcher = self.config.stash[DISPATCHER]
        started = time.perf_counter()
        answer = self.ask(dispatcher)
        self.result = result = replace(answer.result, id=self.nodeid, seconds=round(time.perf_counter() - started, 3))
        if result.outcome == results.NOT_RUN:
            pytest.skip(result.message)
        self.add_report_section("call", "output", dispatcher.worker.new_output())
        label = " (emulated)" if result.emulated else ""
        if result.outcome == results.KNOWN:
            self.add_report_section("call", "traceback", answer.traceback)
            pytest.xfail(f"known{label}: {result.message}".splitlines()[0])  # Does nothing under --runxfail.
        if result.outcome != results.PASSED:
            lines = [f"{result.outcome}{label}: {result.message}", answer.traceback.rstrip()]
            lines += [result.graph and f"Input: {result.graph}", f"Run it again: {self.rerun_line(result)}"]
            pytest.fail("\n\n".join(filter(None, lines)), pytrace=False)


class CellTest(SuiteTest):
    def __init__(self, *, module: Module, check: Check, cell: CellName, **node: Any) -> None:
        super().__init__(**node)
        self.report_module, self.check, self.cell = module, check, cell
        self.originalname = check.name  # Lets `file.py::test_name` select all its cells.
        self.graph = ""

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.check.line - 1, self.name

    def ask(self, dispatcher: Dispatcher) -> Answer:
        option, bug = self.config.option, self.report_module.bug
        if option.hunt_until and time.time() > option.hunt_until:
            return Answer(Result("", results.NOT_RUN, self.report_module.report, "the hunt's time was up"))
        inputs = (option.seed, option.examples, self.graph or option.graph, bool(option.hunt_until))
        settings = (option.complete_table, option.saved)
        job = Job(str(dispatcher.root), str(self.path), self.check.name, self.cell, *inputs, *settings)
        answer = dispatcher.run(self.report_module, job)
        for pattern, how in bug.emulated.items() if bug and answer.result.outcome != results.NOT_RUN else ():
            if cell_matches(self.cell, [pattern]):
                answer.result.emulated = how
        return answer


class ImportTest(SuiteTest):
    """A library that is installed and does not import fails here, once."""

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.config.rootpath / "conftest.py", 0, f"import {self.name}"

    def ask(self, dispatcher: Dispatcher) -> Answer:
        return dispatcher.check_import(package_name(self.name))

"""One run of the script, as `python` would start it, until it ends or has shown enough."""

from __future__ import annotations

import builtins
import faulthandler
import json
import os
import runpy
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, Callable, NoReturn

from gnnrepro.harness.for_the_gate.script import datasets
from gnnrepro.harness.for_the_gate.script.chance import Chance
from gnnrepro.harness.for_the_gate.script.own_files import OwnFiles
from gnnrepro.harness.for_the_gate.script.places import Places
from gnnrepro.harness.for_the_gate.script.uses import Uses
from gnnrepro.model.script_runs import Job, Log

_exit, _import = os._exit, builtins.__import__


def run(job_file: str) -> NoReturn:
    try:
        with open(job_file, encoding="utf-8") as file:
            job = Job(**json.load(file))
        printed = os.open(job.printed, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        for source, stream in ((os.open(os.devnull, os.O_RDONLY), 0), (printed, 1), (printed, 2)):
            os.dup2(source, stream)
        faulthandler.enable()
        _Run(job).start()
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(1)


class _Run:
    def __init__(self, job: Job) -> None:
        self.job, self.log, self.process = job, Log(), os.getpid()
        self.places = Places(job)
        self.chance = Chance(job, self.log)
        self.uses = Uses(self.places, self.chance, self.log)
        self.files = OwnFiles(job.view)
        self.session: Any = None
        self.once_imported: dict[str, Callable[[Any], None]] = {
            "numpy.random": self.chance.take_numpy,
            "torch": self._take_torch,
            "dgl": self._take_dgl,
            "torch_geometric.data.dataset": lambda module: datasets.watch_pyg(module, self.log),
            "dgl.data.dgl_dataset": lambda module: datasets.watch_dgl(module, self.log),
            **self.files.writers(),
        }

    def start(self) -> None:
        os.chdir(self.job.folder)
        os.environ["PWD"] = self.job.folder
        self.files.guard()
        self.chance.begin("start")
        self._take_libraries()
        builtins.__import__ = self._importing
        os._exit = self._exiting  # type: ignore[assignment]
        failure = ""
        try:
            self._run_the_script()
        except SystemExit as leaving:
            failure = _failure_of_exit(leaving.code)
        except BaseException:
            failure = self.places.without_our_frames(traceback.format_exc())
        self.finish(failure)

    def finish(self, failure: str = "") -> NoReturn:
        """No `finally` or `atexit` of the script's runs after this, so it saves no half-trained model."""
        try:
            self.uses.stop()
            if os.getpid() == self.process:
                self.log.failure = failure
                if self.session:
                    self.session.finish()
                self.chance.finish()
                with open(self.job.log, "w", encoding="utf-8") as file:
                    file.write(json.dumps(vars(self.log)))
        except BaseException:
            traceback.print_exc()
            _exit(1)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        _exit(0)

    def _run_the_script(self) -> None:
        first, *rest = self.job.words
        sys.path.insert(0, self.job.folder if first == "-m" else os.path.dirname(os.path.abspath(first)))
        sys.argv = rest if first == "-m" else [first, *rest]
        self.uses.watch()
        if first == "-m":
            runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(os.path.abspath(first), run_name="__main__")
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()

    def _exiting(self, code: int) -> None:
        if os.getpid() == self.process:
            self.finish(_failure_of_exit(code))
        _exit(code)

    def _importing(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """A library is taken in hand as soon as the script has imported it, and no sooner."""
        is_loaded = name in sys.modules and all(
            each in getattr(sys.modules[name], "__dict__", ()) for each in fromlist or ()
        )
        if level or is_loaded or self.places.is_users_module(name):
            module = _import(name, globals, locals, fromlist, level)
        else:
            builtins.__import__ = _import
            try:
                with self.uses.paused():
                    module = _import(name, globals, locals, fromlist, level)
            finally:
                builtins.__import__ = self._importing
        if any(awaited in sys.modules for awaited in list(self.once_imported)):
            with self.uses.paused():
                self._take_libraries()
        return module

    def _take_libraries(self) -> None:
        for name in list(self.once_imported):
            module = sys.modules.get(name)
            is_whole = module and not getattr(module.__spec__, "_initializing", False)
            if is_whole and name in self.once_imported:
                self.once_imported.pop(name)(module)

    def _take_torch(self, torch: Any) -> None:
        from gnnrepro.harness.for_the_gate.script.session import Session

        self.chance.take_torch(torch)
        self.files.guard_writer(torch, "save")
        self.session = Session(self.job, self.log, self.places, self.chance, self.uses, self.finish)
        self.session.install()

    def _take_dgl(self, dgl: Any) -> None:
        self.chance.take_dgl(dgl)
        self.files.guard_writer(dgl, "save_graphs")


def _failure_of_exit(code: object) -> str:
    return "" if code in (None, 0) else f"SystemExit: {code}"

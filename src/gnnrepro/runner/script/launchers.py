"""Running the script in a stack, within limits, so that nothing of it is left afterwards."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.files import write_json
from gnnrepro.model.results import Failure
from gnnrepro.model.script_runs import Job, Log
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.stacks.stack import Stack
from gnnrepro.runner.suite_runs import stack_environment

_LAUNCHER = PACKAGE / "harness" / "for_the_gate" / "script" / "launcher.py"
_MOST_PRINTED, _LEAST_FREE_DISK, _MOST_OF_THE_MEMORY = 16 * 2**20, 256 * 2**20, 0.8
# No window waits to be closed, no tracker hears of these runs, and git leaves its index alone.
_SETTINGS = {"MPLBACKEND": "Agg", "WANDB_MODE": "disabled", "GIT_OPTIONAL_LOCKS": "0"}


class Launcher:
    """A process that stays in the stack, with the libraries imported, and starts each run."""

    def __init__(self, stack: Stack, imports: Sequence[str], scratch: Path, hash_seed: int = 0) -> None:
        self.stack, self.imports, self.scratch, self.hash_seed = stack, imports, scratch, hash_seed
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Launcher":
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def run(self, job: Job, seconds: float) -> Log:
        try:
            return self._run(job, seconds)
        except BaseException:  # The script ends before its view does.
            self._end()
            raise

    def _run(self, job: Job, seconds: float) -> Log:
        file, ended = Path(job.log + ".job"), Path(job.log + ".job.ended")
        write_json(file, asdict(job))
        Path(job.printed).touch()
        process = self.process or self._start()
        assert process.stdin
        with suppress(OSError):
            process.stdin.write(os.fsencode(file) + b"\n")
        deadline, looked = time.monotonic() + seconds, time.monotonic()
        while not ended.exists() and process.poll() is None:
            time.sleep(0.025)
            if (now := time.monotonic()) > looked + 1:
                looked = now
                if excess := str(Failure.hang(round(seconds))) if now > deadline else self._excess(Path(job.printed)):
                    self._end()
                    return Log(failure=excess)
        self._end_children()
        if not ended.exists():
            self._end()
            if self.imports:  # One of them failed, which the script may expect.
                self.imports = ()
                return self.run(job, seconds)
        try:
            return Log.from_json(json.loads(Path(job.log).read_text(encoding="utf-8")))
        except (OSError, ValueError):
            return Log(failure=str(Failure.crash(_how(int(ended.read_text())) if ended.exists() else "")))

    def _start(self) -> subprocess.Popen[bytes]:
        env = {"DGLBACKEND": "pytorch"} | stack_environment(self.stack) | _SETTINGS
        env |= {"TMPDIR": str(self.scratch), "PYTHONHASHSEED": str(self.hash_seed)}
        command: list[str | Path] = [self.stack.python, "-u", _LAUNCHER, *self.imports]
        try:
            self.process = subprocess.Popen(
                command,
                bufsize=0,
                env=env,
                cwd=self.scratch,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C must not reach a script that saves its model when it is interrupted.
            )
        except OSError as error:
            raise CannotTell(f"{self.stack.python} cannot be started: {error.strerror}") from None
        return self.process

    def _children(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).children(recursive=True) if self.process else []
        return []

    def _excess(self, printed: Path) -> str:
        if printed.stat().st_size > _MOST_PRINTED:
            os.truncate(printed, 0)
        if shutil.disk_usage(self.scratch).free < _LEAST_FREE_DISK:
            raise CannotTell(f"The script was stopped, since the disk that holds {self.scratch.parent} is nearly full.")
        for child in self._children():
            with suppress(psutil.Error):
                if child.memory_percent() > 100 * _MOST_OF_THE_MEMORY:
                    return str(Failure.crash(f"it was stopped at {_MOST_OF_THE_MEMORY:.0%} of the machine's memory"))
        return ""

    def _end_children(self) -> None:
        for _ in range(100):  # One may start another as it is ended.
            alive = False
            for child in self._children():
                with suppress(psutil.Error):
                    alive |= child.status() != psutil.STATUS_ZOMBIE
                    child.kill()
            if not alive:
                return
            time.sleep(0.01)

    def _end(self) -> None:
        if not self.process or not self.process.stdin:
            return
        try:
            self._end_children()
            self.process.stdin.close()
            with suppress(subprocess.TimeoutExpired):  # It collects its dead children first.
                self.process.wait(0.5)
            self._end_children()
        finally:
            self.process.kill()
            self.process.wait()
            self.process = None


def _how(code: int) -> str:
    with suppress(ValueError):
        return signal.Signals(-code).name + ", as when memory runs out" * (code == -9)
    return f"exit code {code}"

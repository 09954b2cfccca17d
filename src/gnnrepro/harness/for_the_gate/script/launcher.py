"""A script that stays in a stack, and starts one run for each job file that is named on its standard input.

Imports are most of what a short run costs. So where a fork is safe, it first imports the modules in its arguments.
"""

from __future__ import annotations

import ctypes
import gc
import importlib
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from types import ModuleType

_PR_SET_CHILD_SUBREAPER = 36
# A GPU's driver does not survive a fork, and an import may have started it.
_GPUS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/accel")
_ONE_JOB = "--job"


def _run(job: str) -> None:
    package = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4))
    # Bare, since their `__init__` would import torch before the script does.
    for name, folder in (("gnnrepro", package), ("gnnrepro.harness", os.path.join(package, "harness"))):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [folder]
    from gnnrepro.harness.for_the_gate.script import running

    running.run(job)


def _forked(job: str, gate: int) -> int:
    child = os.fork()
    if not child:
        os.setsid()
        _run(job)
    while True:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == child:
            _end_group(child)
            return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        _wait(child, gate)


def _started_afresh(job: str, gate: int) -> int:
    child = subprocess.Popen([sys.executable, "-u", __file__, _ONE_JOB, job], start_new_session=True)
    while child.poll() is None:
        _wait(child.pid, gate)
    _end_group(child.pid)
    return child.returncode


def _wait(child: int, gate: int) -> None:
    time.sleep(0.025)
    if os.getppid() != gate:  # It was killed, and could not clear up.
        _end_group(child)


def _end_group(leader: int) -> None:
    with suppress(OSError, AttributeError):
        os.killpg(leader, signal.SIGKILL)


def _serve(modules: list[str]) -> None:
    gate = os.getppid()
    forks = sys.platform == "linux" and not any(map(os.path.exists, _GPUS))
    if sys.platform == "linux":  # What a script leaves behind becomes our child, where the gate finds it.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for module in modules if forks else ():
        # From torch 2.1, the first optimiser takes seconds to import this.
        if module != "torch._dynamo" or hasattr(sys.modules.get("torch"), "_disable_dynamo"):
            importlib.import_module(module)
    gc.freeze()
    for line in iter(sys.stdin.buffer.readline, b""):
        job = os.fsdecode(line.rstrip(b"\r\n"))
        code = (_forked if forks else _started_afresh)(job, gate)
        with open(job + ".draft", "w") as file:
            file.write(str(code))
        os.replace(job + ".draft", job + ".ended")
    with suppress(OSError, AttributeError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    os._exit(0)


if __name__ == "__main__":
    del sys.path[0]  # This folder, whose modules must not stand in for others.
    if sys.argv[1:2] == [_ONE_JOB]:
        _run(sys.argv[2])
    _serve(sys.argv[1:])

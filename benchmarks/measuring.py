"""What a command costs. Needs Linux or macOS."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

GNNREPRO = [sys.executable, "-m", "gnnrepro"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost_of(command: list, allowed: tuple[int, ...] = (0,), **options) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in allowed:
        sys.exit(f"{command} exited with {process.returncode}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)

"""How many of xdist's workers may share a GPU. All of them use the first one that CUDA shows."""

from __future__ import annotations

import os
import shutil
from contextlib import closing, suppress
from typing import Sequence

from gnnrepro.harness.in_pytest.worker_process import Worker, WorkerLost
from gnnrepro.model.cells import cell_matches, cells_within

# Each holds a CUDA context of its own, of up to a gigabyte, and the GPU runs one context at a time.
WORKERS_ON_A_GPU = 2
_SECONDS_TO_ASK = 300


def will_use_a_gpu(patterns: Sequence[str]) -> bool:
    """`patterns` are those of --cell. Only torch can say, and it is slow to import, so the cheap signs come first."""
    wanted = not patterns or any(cell_matches(cell, patterns) for cell in cells_within(["cuda"]))
    has_driver = shutil.which("nvidia-smi") or any(map(os.path.exists, ("/dev/nvidiactl", "/dev/kfd")))
    if wanted and has_driver:
        with closing(Worker({}, captured=True)) as worker, suppress(WorkerLost):  # The import's own test says why.
            request = {"library": "torch", "check_memory": False}
            return bool(worker.ask(request, _SECONDS_TO_ASK, _SECONDS_TO_ASK).get("gpu"))
    return False

"""pytest's end of the worker: one long-lived process, started again after a crash or a hang."""

from __future__ import annotations

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import IO, Any

from gnnrepro.harness.in_worker.current_input import read_current_input
from gnnrepro.model.results import Failure
from gnnrepro.model.suite import PACKAGE

# Loads gnnrepro by its path, so that the stack sees nothing that lies beside it.
_BOOT = """
import importlib.util, sys
sys.path[:] = filter(None, sys.path)
spec = importlib.util.spec_from_file_location("gnnrepro", sys.argv[1])
sys.modules["gnnrepro"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["gnnrepro"])
from gnnrepro.harness.in_worker.main import main
main(sys.argv[2])
"""


class WorkerLost(Exception):
    def __init__(self, failure: Failure, graph: str) -> None:
        self.failure, self.graph = failure, graph


class Worker:
    def __init__(self, variables: dict[str, str], captured: bool) -> None:
        self._captured = captured
        self.imported: set[str] = set()
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._scratch = tempfile.TemporaryDirectory(prefix="gnnrepro-", dir=_folder_with_room_for_sockets())
        self._log_path = os.path.join(self._scratch.name, "output")
        self._log_read = 0
        self._input_path = os.path.join(self._scratch.name, "input")
        # PyG 2.5.0 writes generated modules into its home, where two workers could meet.
        homes = dict.fromkeys(("HYPOTHESIS_STORAGE_DIRECTORY", "PYG_HOME"), self._scratch.name)
        # The second reaches the libraries that call cuBLAS themselves, which torch's own switches do not.
        self.variables = {"DGLBACKEND": "pytorch", "NVIDIA_TF32_OVERRIDE": "0", **homes, **variables}

    def ask(self, request: dict[str, Any], limit: float, first_limit: float) -> dict[str, Any]:
        """Each input has `limit` seconds, and what comes before the first one has `first_limit`."""
        process = self._process or self._start()
        assert process.stdin
        with suppress(OSError):  # If it has died meanwhile, the wait below says how.
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        count, graph, seconds, since = 0, "", first_limit, time.monotonic()
        while True:
            line = self._next_line(process)
            if line:
                reply: dict[str, Any] = json.loads(line)
                return reply
            current = read_current_input(self._input_path)
            if current[0] > count:
                (count, graph), seconds, since = current, limit, time.monotonic()
            if line is not None or time.monotonic() - since > seconds:
                raise WorkerLost(self._lose(process, seconds, hung=line is None), graph)

    def new_output(self) -> str:
        with open(self._log_path, "a+b") as log:
            log.seek(max(self._log_read, log.tell() - 20_000))
            text = log.read()
            self._log_read = log.tell()
        return text.decode("utf-8", "replace")

    def stop(self) -> None:
        process, self._process = self._process, None
        self.imported.clear()
        if not process:
            return
        # The whole tree, since a test may have started loader workers.
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        with suppress(OSError):
            process.stdin and process.stdin.close()

    def close(self) -> None:
        self.stop()
        with suppress(OSError):
            self._scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        env = {**os.environ, **self.variables, "TMPDIR": self._scratch.name}
        env.setdefault("OMP_WAIT_POLICY", "passive")  # Idle threads would spin on the cores of the other workers.
        with open(self._log_path, "ab") as log, open(self._input_path, "wb"):
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-c", _BOOT, str(PACKAGE / "__init__.py"), self._input_path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log if self._captured else sys.__stdout__,
                env=env,
                start_new_session=True,
            )
        self._lines = queue.Queue()
        threading.Thread(target=_pump, args=(self._process.stdout, self._lines), daemon=True).start()
        return self._process

    def _next_line(self, process: subprocess.Popen[bytes]) -> bytes | None:
        """Empty if the process has ended, and None if it has said nothing for a moment."""
        ended = process.poll() is not None  # A child of its own may keep the pipe open.
        try:
            return self._lines.get(timeout=0.1)
        except queue.Empty:
            return b"" if ended else None

    def _lose(self, process: subprocess.Popen[bytes], seconds: float, hung: bool) -> Failure:
        if hung:
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGABRT)  # Prints its stack.
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        self.stop()
        if hung:
            return Failure.hang(seconds)
        code = process.returncode
        names = {-number: number.name for number in signal.Signals}
        return Failure.crash(names.get(code, f"exit code {code}"))


def _folder_with_room_for_sockets() -> str:
    """Loader workers pass tensors through sockets in TMPDIR, and a socket's whole path may have about 100 bytes."""
    usual = tempfile.gettempdir()
    folders = (usual, "/tmp", "/var/tmp", "/dev/shm")
    return next((path for path in folders if len(os.fsencode(path)) <= 48 and os.access(path, os.W_OK)), usual)


def _pump(stream: IO[bytes], lines: queue.Queue[bytes]) -> None:
    with stream:
        for line in stream:
            if line.endswith(b"\n"):
                lines.put(line)
    lines.put(b"")

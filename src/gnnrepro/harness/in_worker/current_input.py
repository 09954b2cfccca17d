"""The input that the worker is running. It is in a file, which outlives a crash and, unlike a pipe, wakes nobody."""

from __future__ import annotations

import json


class CurrentInput:
    """The file's first line counts the inputs so far, so that the same one twice still shows progress."""

    def __init__(self, path: str) -> None:
        self._file = open(path, "r+b", buffering=0)  # noqa: SIM115 - it is open as long as the process lives.
        self._count = 0

    def announce(self, graph: str) -> None:
        self._count += 1
        self._write(json.dumps([self._count, graph]))

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        self._file.seek(0)
        self._file.write(line.encode() + b"\n")


def read_current_input(path: str) -> tuple[int, str]:
    """Its number and its text. The number is 0 before a test's first input, or if the line is being written."""
    with open(path, "rb") as file:
        try:
            count, graph = json.loads(file.readline())
        except ValueError:
            return 0, ""
    return count, graph

"""Trying a fault without editing a file: a forked child swaps the code objects, so nothing has to be restored."""

import gc
import multiprocessing
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeVar

_CPU_SECONDS = 5
_WALL_SECONDS = 120
T = TypeVar("T")


def in_child(work: Callable[[], T]) -> T | None:
    """None if it crashes or hangs. The parent must never have run two threads, or the child hangs in OpenMP."""
    context = multiprocessing.get_context("fork")
    answers, answer = context.Pipe(duplex=False)

    def run() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        answer.send(work())

    child = context.Process(target=run)
    child.start()
    answer.close()
    try:
        return answers.recv() if answers.poll(_WALL_SECONDS) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


@contextmanager
def lines_run(folder: str) -> Iterator[set[tuple[str, int]]]:
    seen: set[tuple[str, int]] = set()

    def on_line(frame: FrameType, _event: str, _argument: object) -> Any:
        seen.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.startswith(folder) else None)
    try:
        yield seen
    finally:
        sys.settrace(previous)


def functions_by_file() -> dict[str, list[FunctionType]]:
    """From the collector, which also knows those that a decorator hides or a factory made."""
    functions = defaultdict(list)
    for candidate in gc.get_objects():
        if type(candidate) is FunctionType:
            functions[candidate.__code__.co_filename].append(candidate)
    return functions


def swap_code(functions: list[FunctionType], module: CodeType) -> None:
    compiled = defaultdict(list)
    for code in _within(module):
        compiled[code.co_name, code.co_firstlineno].append(code)
    for function in functions:
        codes = compiled[function.__code__.co_name, function.__code__.co_firstlineno]
        if len(codes) == 1:  # Two lambdas on a line cannot be told apart.
            function.__code__ = codes[0]


def _within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _within(constant)

"""Noticing a dataset that is read as it was processed earlier, so that the code that prepares it does not run."""

from __future__ import annotations

import functools
import os
from contextlib import suppress
from typing import Any, Callable

from gnnrepro.model.script_runs import Log


def watch_pyg(module: Any, log: Log) -> None:
    def is_processed(dataset: Any) -> bool:
        paths = dataset.processed_paths
        return bool(paths) and all(map(os.path.exists, paths)) and not getattr(dataset, "force_reload", False)

    _watch(module.Dataset, "_process", is_processed, log)


def watch_dgl(module: Any, log: Log) -> None:
    _watch(module.DGLDataset, "_load", lambda dataset: not dataset._force_reload and dataset.has_cache(), log)


def _watch(cls: Any, method: str, is_processed: Callable[[Any], bool], log: Log) -> None:
    real = getattr(cls, method, None)
    processed_here = set()

    def watched(dataset: Any) -> Any:
        name = type(dataset).__name__
        with suppress(Exception):  # The library's own call reports it.
            if not is_processed(dataset):
                processed_here.add(name)
            elif name not in processed_here:
                log.note(f"{name} was already processed: preprocessing not tested")
        return real(dataset) if real else None

    if real:
        setattr(cls, method, functools.wraps(real)(watched))

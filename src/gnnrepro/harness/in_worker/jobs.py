"""What the worker is asked to run, and how it gets hold of the test and its input."""

from __future__ import annotations

import importlib.util
import random
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Sequence

from gnnrepro.harness.cases import Case
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.model import literals
from gnnrepro.model.cells import CellName
from gnnrepro.model.snapshots import Snapshot


class Job(NamedTuple):
    root: str
    path: str
    check: str
    cell: CellName
    seed: int
    examples: int
    graph: str  # Replay this input alone, if it is given.
    hunting: bool  # Only generated inputs are tried.
    complete_table: bool
    saved: str  # The folder for files that one stack saves and another loads.
    warning_filters: Sequence[Sequence[Any]] = ()  # The first decides, as in `warnings.filters`.


def parse_input(text: str) -> Any:
    return literals.parse(text, {cls.__name__: cls for cls in (Graph, HeteroGraph, Case, Snapshot)})


@lru_cache(maxsize=None)
def load(path: str, root: str) -> Any:
    # Lets the modules of properties import what they share, with no folder of ours on sys.path.
    sys.modules.setdefault("properties", ModuleType("properties")).__path__ = [str(Path(root, "properties"))]
    name = f"gnnrepro_{Path(path).parent.name}_{Path(path).stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def seed_libraries(seed: int) -> None:
    random.seed(seed)
    torch = sys.modules.get("torch")
    if torch is None:  # The test is of torch's own import.
        return
    # torch.manual_seed walks the Python stack for every lazy backend, which costs more than most tests.
    getattr(torch, "default_generator", torch).manual_seed(seed)
    if getattr(torch.cuda, "_initialized", False):
        torch.cuda.manual_seed_all(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed % 2**32)
    if hasattr(sys.modules.get("dgl"), "random"):
        sys.modules["dgl"].random.seed(seed % 2**31)

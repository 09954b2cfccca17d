"""The table's checks, for a layer of your own, in a pytest file of your own."""

from __future__ import annotations

from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Callable, Iterator, Sequence

import torch

from gnnrepro.harness import probes
from gnnrepro.harness.cases import Case
from gnnrepro.harness.cell import Cell, NotRun
from gnnrepro.harness.table import inputs
from gnnrepro.harness.table.entry import Entry
from gnnrepro.harness.table.trial import Trial
from gnnrepro.model.cells import cell_matches, cells_within, check_settings


def check_layer(
    make: Callable[..., Any],
    call: Callable[..., Any],
    *,
    cells: Sequence[str] = ("fp32",),
    examples: int = 20,
    **fields: Any,
) -> None:
    """Fail unless `call(make(), g)` passes every check. `fields` are those of an entry; see docs/own-model.md."""
    __tracebackhide__ = True
    check_settings(cells)
    entry = Entry("", call, make, **fields)
    entry.library = "dgl" if _uses_dgl(entry) else "torch-geometric"
    possible = cells_within([*([] if torch.cuda.is_available() else ["cpu"]), *([] if entry.local else ["full"])])
    chosen = [name for name in possible if cell_matches(name, cells)]
    if not chosen:
        raise NotRun(f"none of the cells {', '.join(cells)} can run: cuda needs a GPU, and sampled needs local=True")
    for name in chosen:
        reason = probes.why_unsupported(name, (entry.library,), entry.library)
        cases = inputs.pinned(entry, Cell(name))
        if reason or not cases:
            raise NotRun(f"{name}: {reason or '`where` takes none of the pinned cases'}")
        for item in cases:
            _check(entry, Cell(name), item.case)
    if examples and "cpu-fp32-full" in chosen:
        _search(entry, examples)


def _uses_dgl(entry: Entry) -> bool:
    case = next((item.case for item in inputs.pinned(entry, Cell("cpu-fp32-full"))), inputs.BIPARTITE)
    layer = entry.build(case)
    classes = [type(part) for part in layer.modules()] if hasattr(layer, "modules") else []
    names = getattr(getattr(entry.call, "__code__", None), "co_names", ())
    return "dgl" in names or any(cls.__module__.startswith("dgl.") for cls in classes)


def _check(entry: Entry, cell: Cell, case: Case) -> None:
    __tracebackhide__ = True

    @contextmanager
    def explained(check: str) -> Iterator[None]:
        __tracebackhide__ = True
        try:
            yield
        except NotRun:
            raise
        except Exception as error:
            hint = f'If that is by design, pass exempt={{"{check}": "why"}}, or narrow the inputs with `where`.'
            message = f"{check} failed in {cell.name}: {error}\nInput: {replace(case, check='')!r}\n{hint}"
            raise AssertionError(message) from (None if isinstance(error, AssertionError) else error)

    trial = Trial(entry, cell, case)
    trial.run(explained)
    for check in {"precision", "sampled"} & set(trial.not_run):  # The cell was asked for.
        raise trial.not_run[check]


def _search(entry: Entry, examples: int) -> None:
    __tracebackhide__ = True
    import hypothesis

    @hypothesis.settings(max_examples=examples, deadline=None, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(inputs.generated(entry, entry.variants, sampled=False))
    def search(case: Case) -> None:
        try:
            _check(entry, Cell("cpu-fp32-full"), case)
        except NotRun:
            hypothesis.reject()

    search()

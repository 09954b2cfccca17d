"""Made-up results of two nights, with every outcome and with markup in every field, and the site that they give."""

import subprocess
import sys
from dataclasses import replace

import pytest

from gnnrepro.model.results import Result, Run, StackInfo, write_run

MARKUP = """<img src=x onerror="window.ran=1">'"</pre></script><i>&amp;"""
SCATTER = "scatter_add_narrow_index"
REPORTED = f"repros/torch/{SCATTER}.py::test_reported[cpu-fp32-full]"
WORKAROUND = f"repros/torch/{SCATTER}.py::test_workaround[cpu-fp32-full]"
CASE = "Case(5, [(0, 1), (0, 1), (1, 0), (2, 2), (3, 1)], features='ties', options={'heads': 2}, copies=50)"


def layer(name, outcome, *fields, **named):
    return Result(f"properties/pyg/convolutions.py::{name}[cpu-fp32-full]", outcome, *fields, **named)


def run_of(name, torch, *tests):
    return Run(StackInfo(name, "3.11.9", {"torch": torch}), [Result("imports::torch", "passed"), *tests], finished=True)


def nights():
    known = Result(REPORTED, "known", SCATTER, "RuntimeError: an invalid gradient", "raised", "Graph(3, [(1, 0)])")
    workaround = Result(WORKAROUND, "passed", SCATTER)
    steady = run_of(
        "default",
        "2.3.1",
        known,
        workaround,
        Result("repros/dgl/from_the_future.py::test_reported[cpu-fp32-full]", "known", "from_the_future", "?", "hang"),
        layer("GCNConv", "passed", notes=["no gradient at ties"]),
        layer("GATConv", "known", SCATTER, "got 1, and the right value is 2", "wrong_value", CASE),
        layer("SAGEConv", "hung", "", "ran past 120 s", "hang", "1000"),
    )
    before = run_of("latest", "2.15.0", known, workaround, layer("GCNConv", "passed"), layer("GATConv", "passed"))
    after = run_of(
        "latest",
        "2.16.0",
        Result(REPORTED, "fixed", SCATTER, "edit BUG"),
        workaround,
        layer("GCNConv", "failed", "", "got 3, and the right value is 4", "wrong_value", CASE),
        layer("GATConv", "passed"),
        layer("NewConv", "crashed", "", "SIGSEGV", "crash"),
    )
    old = run_of("old", "1.0.0", Result(REPORTED, "not_run", SCATTER, "needs torch >=1.5"), workaround)
    typed = f"HeteroGraph({{{MARKUP!r}: 2}}, {{{(MARKUP,) * 3!r}: [(0, 1)]}})"
    marked = run_of(
        MARKUP,
        MARKUP,
        Result(f"{MARKUP}::{MARKUP}[{MARKUP}]", "failed", "", MARKUP, "raised", typed, MARKUP),
        Result(f"repros/x.py::{MARKUP}[{MARKUP}]", "failed", f"../../{MARKUP}", MARKUP, MARKUP, MARKUP),
        layer(MARKUP, "not_run", "", MARKUP),
    )
    marked = replace(marked, suite=MARKUP, selection=[MARKUP], hardware={MARKUP: MARKUP}, started=MARKUP)
    unbuilt = Run(StackInfo("unbuilt"), [], error="No index at https://me:hunter2@example.org/simple")
    return [steady, after, old, marked, unbuilt], [steady, before, run_of("gone", "1.9.0")]


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def report_command():
    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", "gnnrepro", "report", *arguments], capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder with `tonight` and `before`."""
    folder = tmp_path_factory.mktemp("samples")
    for name, runs in zip(("tonight", "before"), nights(), strict=True):
        for number, run in enumerate(runs):
            write_run(folder / name / f"{number}.json", run)
    return folder


@pytest.fixture(scope="session")
def sample_site(samples, report_command):
    done = report_command(samples / "tonight", "--previous", samples / "before", "--out", samples / "a site")
    assert done.returncode == 0, done.stderr
    return samples / "a site"

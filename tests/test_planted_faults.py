"""The parts of the planted-fault benchmark that need no framework."""

import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import replace
from itertools import islice, repeat
from pathlib import Path

import pytest

from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import Result

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from planted import areas, attempts, faults, mutations, rounds, scratch, trials
from planted.witness import calls

FAULT = faults.Fault(
    "dgl/nn/pytorch/conv/gatconv.py", 2, "b = 1", "b = 0", "constant", "GATConv.forward", "convolution", True,
    "dgl.ops.edge_softmax(g, torch.ones(3))", "output: 1 became 0",
)  # fmt: skip
LOUD = replace(FAULT, line=3, silent=False, area="pooling")


def edits(body):
    source = "def f(a, b):\n" + textwrap.indent(body, "    ")
    return {mutation.after.strip() for mutation in mutations.mutations_of(source)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(a) * (b)", {"(a) / (b)"}),
        ("a **= b", {"a *= b", "pass"}),
        ("if a <= b: ...", {"if a < b: ...", "if not (a <= b): ..."}),
        ("a[-1]", {"a[(1)]", "a[-0]"}),
        ("['é', 0.5, True, 'max']", {"['é', 1.0, True, 'max']", "['é', 0.5, False, 'max']", "['é', 0.5, True, 'min']"}),
        ("a.src_sum", {"a.dst_sum", "a.src_mean"}),
        ("c = g(a, b)", {"c = g(b, a)", "c = (g(a, b)).detach()"}),
        ("a = g(a)", {"pass", "a = (g(a)).detach()"}),
        ("c = g(\n    k=a, m=b,\n)", {"m=b,", "k=a,"}),
        ("assert a > 0", set()),
    ],
)
def test_the_edits_of_a_line(body, expected):
    assert edits(body) == expected


def test_only_function_bodies_are_edited():
    source = "N = 1\nclass A:\n    m = 2\n    def f(self, k=3):\n        return 4\n"
    assert [(found.function, found.line) for found in mutations.mutations_of(source)] == [("A.f", 5)]


def test_a_swapped_function_changes_in_the_child_alone():
    source, names = "def f(a):\n    return a + 1\n", {}
    exec(compile(source, "planted.py", "exec"), names)

    def swapped():
        trials.swap_code([names["f"]], compile(source.replace("+", "-"), "planted.py", "exec"))
        return names["f"](5)

    assert (trials.in_child(swapped), names["f"](5)) == (4, 6)
    assert trials.in_child(lambda: os.kill(os.getpid(), signal.SIGKILL) or "lived") is None


@pytest.mark.parametrize(
    ("file", "function", "area"),
    [
        ("dgl/nn/pytorch/conv/graphconv.py", "GraphConv.forward", "convolution"),
        ("dgl/nn/pytorch/conv/graphconv.py", "EdgeWeightNorm.forward", "normalisation"),
        ("dgl/backend/pytorch/sparse.py", "EdgeSoftmax.backward", "softmax and segment"),
        ("torch_geometric/nn/pool/glob.py", "global_add_pool", "readout"),
        ("torch_geometric/inspector.py", "Inspector.implements", ""),
    ],
)
def test_areas(file, function, area):
    assert areas.area_of(file, function) == area


def test_a_draw_is_even_and_two_thirds_silent_even_if_most_faults_are_loud():
    def supply(area):
        for _ in repeat(None):
            yield from (replace(LOUD, area=area), replace(LOUD, area=area), replace(FAULT, area=area))

    drawn = list(islice(areas.spread({("dgl", area): supply(area) for area in "ab"}), 12))
    assert "".join(fault.area for fault in drawn) == "ab" * 6
    assert [fault.silent for fault in drawn] == [True, True, True, True, False, False] * 2
    assert list(areas.spread({("dgl", "a"): iter([LOUD, FAULT])})) == [FAULT]


def test_a_draw_is_read_back_and_checked(tmp_path):
    path = tmp_path / "draw.json"
    faults.write_draw(path, 1, [FAULT])
    assert faults.read_draw(path) == [FAULT]
    for bad in ([replace(FAULT, file="dgl/../../os.py")], [replace(FAULT, line="2")], []):
        faults.write_draw(path, 1, bad)
        with pytest.raises(BadInput, match=r"draw\.json"):
            faults.read_draw(path)


def test_a_fault_is_planted_only_on_the_line_that_was_drawn():
    assert FAULT.planted_in("a = 1\nb = 1\n") == "a = 1\nb = 0\n"
    with pytest.raises(BadInput, match="another release"):
        FAULT.planted_in("b = 1\n")


def test_a_scratch_stack_runs_the_fault_and_leaves_the_original(tmp_path, monkeypatch):
    original = tmp_path / "dgl" / "__init__.py"
    original.parent.mkdir()
    original.write_text("a = 1\nb = 1\n")
    find = scratch.folder_of
    base = Path(sys.executable)
    monkeypatch.setattr(scratch, "folder_of", lambda at, name: original.parent if at == base else find(at, name))
    with scratch.scratch_stack(base, ["dgl"], replace(FAULT, file="dgl/__init__.py")) as prefix:
        assert subprocess.check_output([prefix / "bin/python", "-c", "import dgl; print(dgl.b)"]) == b"0\n"
    assert original.read_text() == "a = 1\nb = 1\n"


def test_every_witness_call_is_python():
    assert calls.expand("f(<<a|b>>, <<|c>>)") == ["f(a, )", "f(a, c)", "f(b, )", "f(b, c)"]
    for call in (call for package in faults.PACKAGES for call in calls.calls_of(package)):
        compile(call, call, "exec")


@pytest.mark.parametrize(
    ("call", "apis"),
    [
        ("nn.aggr.Set2Set(4, 2).eval()(torch.nn.Linear(4, 4)(x))", ["Set2Set"]),
        ('g.update_all(fn.copy_u("x", "m"), f)', ["copy_u", "update_all"]),
        ("Batch.from_data_list(parts)", ["Batch", "from_data_list"]),
    ],
)
def test_the_apis_of_a_call(call, apis):
    assert calls.apis_in(call) == apis


def test_rounds_widen_and_hold_only_what_ran():
    sources = {"dgl_a.py": "", "b.py": "nn.GATConv(4)", "c.py": "GATv2Conv, forward", "pyg_d.py": "GATConv"}
    ids = [
        "dgl_a.py::test_gat_conv",
        "b.py::test_edge_softmax",
        "b.py::test_b",
        "c.py::test_c",
        "pyg_d.py::test_gatconv",
    ]
    tests = [Result(f"{name}[{cell}]", "passed") for name in ids for cell in ("cpu-fp32-full", "cpu-fp16-full")]
    tests.append(Result("b.py::test_b[cpu-fp32-sampled]", "not_run"))
    assert rounds.likely_tests(FAULT, tests, sources.__getitem__) == {
        rounds.BY_ID: [f"{name}[cpu-fp32-full]" for name in ids[:2]],
        rounds.BY_SOURCE: ["b.py::test_b[cpu-fp32-full]"],
    }


def test_only_misses_are_tried_again():
    missed, blocked = attempts.Attempt("old", ["a"]), attempts.Attempt("old", ["a"], "a test")
    assert attempts.rounds_left(None, "old", "ab") == ["a", "b"]
    assert attempts.rounds_left(missed, "old", "ab") == ["b"]
    assert attempts.rounds_left(missed, "new", "ab") == ["a", "b"]
    assert attempts.rounds_left(blocked, "new", "ab") == []


def test_an_untried_fault_counts_as_missed_and_the_summary_gives_its_limits(tmp_path):
    path = tmp_path / "progress.json"
    attempts.write_attempts(path, {attempts.key_of(FAULT): attempts.Attempt("suite", [rounds.BY_ID], "a test")})
    text = " ".join(" ".join(attempts.summary([FAULT, LOUD], attempts.read_attempts(path))).split())
    for expected in ("all 1 of 2 blocked 50.0%", "silent 1 of 1", "pooling 0 of 1", f"Missed: {LOUD.place}"):
        assert expected in text
    assert "lower bound" in text and "not repeated" in text

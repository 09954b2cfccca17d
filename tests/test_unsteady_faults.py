"""Faults that depend on the machine, on an earlier test, or on a GPU that an earlier kernel has spoilt."""

import json

import pytest

DOUBLES = "@BUG.xfail\ndef test_it(cell):\n    assert_equal(torch.double(2), 4)"
NO_KERNEL = "def double(number):\n    raise ValueError('no kernel')"
ON_SOME_CPUS = 'Raises("ValueError", "no kernel", on={"torch": "<2.1"}, machine="the CPU")'
ONE_CELL = 'only={"cpu": "why", "fp32": "why", "full": "why"}'


@pytest.mark.parametrize(
    ("version", "patch", "outcome"),
    [("2.0.0", NO_KERNEL, "known"), ("2.0.0", "", "passed"), ("2.1.0", NO_KERNEL, "failed")],
)
def test_a_symptom_that_depends_on_the_machine_need_not_show(checkout, version, patch, outcome):
    checkout.report("bug", ON_SOME_CPUS, DOUBLES)
    assert checkout.pytest(checkout.venv(torch=version, patch=patch)).outcomes["test_it"] == outcome


def test_versions_alone_do_not_decide_it(checkout):
    checkout.report("bug", ON_SOME_CPUS, DOUBLES)
    checkout.gnnrepro("known", checkout.venv(), "--json", "known.json")
    found = json.loads((checkout.scratch / "known.json").read_text())
    assert (found["reports"], found["undecided"]) == ([], [{"report": "bug", "depends_on": ["the CPU"]}])


def test_one_cause_is_one_finding_however_many_tests_meet_it(checkout):
    checkout.report("bug", ON_SOME_CPUS, DOUBLES, f"{ONE_CELL}, everywhere=True")
    checkout.report("hidden", 'WrongValue(on={"torch": "==2.0.1"})', DOUBLES.replace("test_it", "test_hidden"))
    checkout.properties("others", "def test_other(cell):\n    assert_equal(torch.double(2), 4)")
    broken = checkout.venv("broken", "2.0.1", NO_KERNEL)
    done = checkout.pytest(broken)
    assert {(test["outcome"], test["report"]) for test in done.tests.values()} == {("passed", ""), ("known", "bug")}
    (finding,) = checkout.gate(checkout.venv(), broken).verdict["blocking"]
    assert (finding["report"], finding["workaround"], len(finding["tests"])) == ("bug", "Avoid it.", 3)
    assert "stopped 3 tests on both stacks" in checkout.gate(broken, broken).verdict["doubts"][0]


SPOILS_THEN_DIES = """
def test_a_spoils(cell):
    torch.spoil()
    assert_equal(1, 1)

@given_graphs()
def test_b_innocent(cell, graph):
    assert_equal(torch.double(2), 4)
"""
SPOILABLE = "def spoil():\n    global double\n    double = lambda _: segfault()"


def test_a_crash_that_an_earlier_test_caused_is_not_blamed_on_an_input(checkout):
    checkout.properties("two", SPOILS_THEN_DIES)
    spoilable = checkout.venv("spoilable", patch=SPOILABLE)
    done = checkout.pytest(spoilable)
    test = done.tests["test_b_innocent"]
    assert (test["outcome"], test.get("graph")) == ("passed", None)
    assert test["unrepeated_crash"] == "the process died: SIGSEGV"
    assert "an earlier test may be the cause" in done.stdout

    gated = checkout.gate(checkout.venv(patch="spoil = int"), spoilable)
    assert gated.returncode == 3 and "SIGSEGV" in gated.verdict["doubts"][0]


GPU = """
failed = []

def synchronize():
    if failed:
        raise RuntimeError("an illegal memory access was encountered")

cuda = types.SimpleNamespace(is_available=lambda: True, get_device_name=str, synchronize=synchronize)
backends = types.SimpleNamespace(cuda=None, cudnn=None)
"""
ON_THE_GPU = """
@BUG.xfail
@given_graphs()
def test_a_known(cell, graph):
    torch.failed.append(1)
    raise ValueError("device-side assert")

@given_graphs()
def test_b_fails_later(cell, graph):
    torch.failed += [1] * (graph.num_nodes == 3)
    assert_equal(1, 1)

def test_c_innocent(cell):
    torch.cuda.synchronize()
    assert_equal(1, 1)
"""


def test_a_cuda_error_that_sticks_costs_one_test_whatever_its_words(checkout):
    fields = ONE_CELL.replace("cpu", "cuda")
    checkout.report("bug", 'Raises("ValueError", "device-side", on={"torch": ""})', ON_THE_GPU, fields)
    known, later, innocent = list(checkout.pytest(checkout.venv(patch=GPU)).tests.values())[1:]
    assert [test["outcome"] for test in (known, later, innocent)] == ["known", "failed", "passed"]
    assert later["graph"].startswith("Graph(3, [(1, 0)]") and "later inputs did not run" in known["notes"][0]


def test_cuda_cells_run_where_torch_sees_a_gpu_and_dgl_was_built_for_one(checkout):
    source = "def test_it(cell):\n    assert_equal([cell.device, torch.double(2)], [cell.device, 4])"
    for folder in ("torch", "dgl"):
        only = '@only(fp32="why", full="why")'
        checkout.write(f"properties/{folder}/on.py", f"import torch\nfrom gnnrepro.harness import *\n{only}\n{source}")
    for_a_cpu = "import types\nndarray = types.SimpleNamespace(gpu=lambda _: types.SimpleNamespace(exist=False))"
    gpu = checkout.venv("gpu", patch=GPU).install("dgl", "2.1.0", for_a_cpu)
    done = checkout.pytest(gpu, "--cell", "cuda")
    assert [test["message"] for test in done.results["tests"] if "[" in test["id"]] == [
        "this DGL is built without CUDA",
        "",
    ]
    assert done.results["hardware"]["gpu"] == "0"
    assert checkout.gate(gpu, gpu, "--require", "cuda").returncode == 0
    lost = checkout.gate(gpu, checkout.venv("cpu").install("dgl", "2.1.0", for_a_cpu))
    assert [finding["summary"] for finding in lost.verdict["blocking"]] == ["no longer runs: no GPU"]

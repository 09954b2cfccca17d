"""Files of format 1 stay readable. A sample is never written again: a new format gets a new sample."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from gnnrepro.harness.cases import Case
from gnnrepro.harness.in_worker.jobs import parse_input
from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import Result, StackInfo, write_run
from gnnrepro.runner.gate.waivers import read_waivers
from gnnrepro.runner.hunt_files import read_finding
from gnnrepro.runner.nightly.nights import read_night
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.matrix import read_matrix
from gnnrepro.runner.stacks.recipe import Lock, Recipe

SAMPLES = Path(__file__).parent / "samples"
TEST = "properties/sample.py::test_sum[cpu-fp32-full]"
LOCK = "locks/linux-64/mine.json"


def read_lock(path):
    return read_matrix(path.parents[2] / "matrix.yaml")["mine"].lock("linux-64")


READERS = {
    "results.json": read_run,
    "merged.json": read_night,
    "finding.json": read_finding,
    LOCK: read_lock,
    "matrix.yaml": read_matrix,
    "waivers.yaml": read_waivers,
}


@pytest.fixture
def copies(tmp_path):
    return Path(shutil.copytree(SAMPLES, tmp_path / "samples"))


def test_results_and_a_merged_night():
    run = read_run(SAMPLES / "results.json")
    assert run.stack == StackInfo("after", "3.11.9", {"torch": "2.3.1", "dgl": "2.3.0"})
    assert run.tests[0] == Result(TEST, "failed", "", "is 1, and should be 2", "wrong_value", "Graph(2, [(0, 1)])")
    assert (run.finished, run.suite, run.seed) == (True, "0123456789abcdef", 7)
    assert read_night(SAMPLES / "merged.json")["before"].tests[0] == Result(TEST, "passed", seconds=0.5)


def test_a_finding_and_its_input():
    finding = read_finding(SAMPLES / "finding.json")
    case = Case(3, [(0, 1)], [2, 1], "ties", {"improved": True}, seed=4, check="value")
    assert (parse_input(finding.graph), repr(case)) == (case, finding.graph)
    assert (finding.seed, finding.stack.packages) == (7, {"torch": "2.3.1"})


def test_a_matrix_and_its_lock():
    mine = read_matrix(SAMPLES / "matrix.yaml")["mine"]
    assert mine.recipe == Recipe("3.10", ("pytorch=2.3.1=cuda*",), ("keras",), ("dgl==1.1.3",), "12.0")
    assert mine.fallback.recipe == Recipe("3.12", pip=("torch",), floating="releases")
    assert mine.lock("linux-64") == Lock(("python=3.10.4=h0", "pytorch=2.3.1=cuda120_0"), ("dgl==1.1.3",))
    assert mine.lock("win-64") is None


def test_a_verdict_keeps_its_fields_and_a_waiver_its_finding(checkout):
    def shape(data):
        return {(key, type(value)) for key, value in data.items()}

    write_run(checkout.scratch / "before.json", read_night(SAMPLES / "merged.json")["before"])
    stored = json.loads((SAMPLES / "verdict.json").read_text())
    verdict = checkout.gate("before.json", SAMPLES / "results.json").verdict
    assert shape(stored) <= shape(verdict) and shape(stored["blocking"][0]) <= shape(verdict["blocking"][0])
    assert (verdict["format"], verdict["verdict"], verdict["blocking"][0]["tests"]) == (1, "block", [TEST])

    (waiver,) = read_waivers(SAMPLES / "waivers.yaml")
    assert (waiver.reason, waiver.expires) == ("We never sum.", date(2999, 1, 31))
    waived = checkout.gate("before.json", SAMPLES / "results.json", "--waivers", SAMPLES / "waivers.yaml")
    assert waived.verdict["verdict"] == "pass"


@pytest.mark.parametrize("name", READERS)
def test_a_newer_format_is_refused_by_name_whatever_it_holds(copies, name):
    (copies / name).write_text('{"format": 2, "something": "new"}')
    with pytest.raises(BadInput, match="has format 2") as refusal:
        READERS[name](copies / name)
    assert str(copies / name) in str(refusal.value)


@pytest.mark.parametrize("name", [name for name in READERS if name.endswith(".json")])
def test_a_cut_off_file_is_refused_by_name(copies, name):
    (copies / name).write_bytes((SAMPLES / name).read_bytes()[:-3])
    with pytest.raises(BadInput, match="cut off") as refusal:
        READERS[name](copies / name)
    assert str(copies / name) in str(refusal.value)


def test_a_huge_results_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(200 * 2**20 + 1)
    with pytest.raises(BadInput, match="limit of 200 MB"):
        read_run(tmp_path / "huge.json")


def test_nothing_in_a_file_is_executed(checkout):
    code = "open('executed', 'w')"
    (checkout.scratch / "waivers.yaml").write_text(f'format: 1\nwaivers: !!python/object/apply:eval ["{code}"]')
    with pytest.raises(BadInput):
        read_waivers(checkout.scratch / "waivers.yaml")
    # The gate hands a stored graph to the harness in this way.
    (checkout.scratch / "replay.json").write_text(json.dumps({TEST: code}))
    checkout.properties("sample", "@given_graphs()\ndef test_sum(cell, graph):\n    assert_equal(1, 1)")
    done = checkout.pytest(checkout.venv(), f"--replay={checkout.scratch / 'replay.json'}")
    assert done.outcomes["test_sum"] == "failed"
    assert not list(checkout.scratch.rglob("executed")) and not Path("executed").exists()

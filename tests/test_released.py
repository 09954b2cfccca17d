"""What the release wrote still opens, and what was written against it still runs."""

import json
import shutil
import subprocess
import sys

import pytest

from gnnrepro.model.catalogue import read_modules
from gnnrepro.model.ids import IMPORT_TEST_IDS
from gnnrepro.model.results import run_as_json
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.gate.changes import changes_between
from gnnrepro.runner.hunt_files import read_finding
from gnnrepro.runner.nightly.nights import read_night
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.matrix import read_matrix
from gnnrepro.runner.text_files import read_text

RELEASED = ROOT / "tests" / "released"


def stored(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


def fields_of(data, path=""):
    """Each field at any depth, with the type of its value."""
    if isinstance(data, dict):
        return {field for key, value in data.items() for field in fields_of(value, f"{path}.{key}")}
    if isinstance(data, list):
        return {(path, list), *(field for item in data for field in fields_of(item, f"{path}[]"))}
    return {(path, type(data))}


def gnnrepro(*arguments):
    return subprocess.run([sys.executable, "-m", "gnnrepro", *arguments], stdin=subprocess.DEVNULL).returncode


def written(tmp_path, *arguments):
    code = gnnrepro(*arguments, "--json", tmp_path / "out.json")
    return code, json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))


def test_results_open_whole():
    for name in ("baseline.json", "candidate.json"):
        assert json.loads(json.dumps(run_as_json(read_run(RELEASED / name)))) == stored(name)
    night = {name: run_as_json(run) for name, run in read_night(RELEASED / "merged.json").items()}
    assert json.loads(json.dumps(night)) == stored("merged.json")["runs"]


def test_the_gate_gives_the_same_verdict_and_the_waiver_still_holds(tmp_path):
    sides = (RELEASED / "baseline.json", RELEASED / "candidate.json")
    code, verdict = written(tmp_path, "gate", *sides)
    assert code == 1 and fields_of(stored("verdict.json")) <= fields_of(verdict)
    for key in ("id", "tests", "report"):
        assert [each[key] for each in verdict["blocking"]] == [each[key] for each in stored("verdict.json")["blocking"]]
    assert written(tmp_path, "gate", *sides, "--waivers", RELEASED / "waivers.yaml")[0] == 0


def test_the_matrix_opens_and_its_lock_still_fits():
    matrix = read_matrix(RELEASED / "matrix.yaml")
    assert len(matrix) == 18
    assert list(matrix["dgl0.4.1"].lock("linux-64").pip) == stored("locks/linux-64/dgl0.4.1.json")["pip"]


def test_look_ups_keep_their_fields(tmp_path):
    code, known = written(tmp_path, "known", RELEASED / "requirements.txt")
    assert code == 0 and fields_of(stored("known.json")) <= fields_of(known)
    traceback = ROOT / "tests" / "tracebacks" / "prefetch_feature_requires_grad.txt"
    code, explained = written(tmp_path, "explain", traceback, "--stack", "dgl0.9.0")
    assert code == 0 and fields_of(stored("explain.json")) <= fields_of(explained)


def test_every_test_id_stays():
    now = {
        module.id_of(check, cell)
        for module in read_modules()
        for check in module.checks.values()
        for cell in check.cells
    }
    then = {
        f"{test}[{cell}]" if cell else test
        for cells, tests in stored("test_ids.json").items()
        for test in tests
        for cell in cells.split(" ")
    }
    assert len(then) == 7038 and then - now == set(IMPORT_TEST_IDS.values())


@pytest.mark.parametrize(("command", "flags"), stored("flags.json").items())
def test_every_flag_stays(checkout, command, flags):
    done = checkout.pytest(checkout.venv(), "--help") if command == "pytest" else checkout.gnnrepro(command, "--help")
    assert done.returncode == 0 and set(flags) <= set(done.stdout.replace("=", " ").split())


def test_every_python_name_stays_and_takes_the_same_calls(default):
    def positional(parameters):
        return [name.rstrip("=") for name in parameters if not name.startswith(":")]

    then = stored("names.json")
    printed = default.run(ROOT / "tests" / "in_a_stack" / "public_names.py", input=json.dumps(list(then))).stdout
    for name, now in json.loads(printed.splitlines()[-1]).items():
        assert now is not None, name
        assert all(old in now or f"{old}=" in now for old in then[name]), name
        assert positional(now)[: len(positional(then[name]))] == positional(then[name]), name
        assert all(new in then[name] or new.endswith("=") or new.startswith("*") for new in now), name


def test_a_hunts_finding_replays():
    assert read_finding(RELEASED / "finding.json").stack.name == "default"
    assert gnnrepro("hunt", "default", "--replay", RELEASED / "finding.json") == 1


def test_a_report_and_an_entry_give_the_same_outcomes_and_numbers(checkout, default):
    for name, folder in (("report.py", "repros/torch"), ("entry.py", "properties/pyg")):
        checkout.write(f"{folder}/{name}", (RELEASED / "written_against" / name).read_text(encoding="utf-8"))
    checkout.pytest(default.stack)
    now, then = read_run(checkout.scratch / "results.json"), read_run(RELEASED / "candidate.json")
    changes = [change for change in changes_between(then, now) if "two_hop" not in change.after.id]
    assert len(changes) == 13 and all(change.before.outcome == change.after.outcome for change in changes)


def test_a_check_layer_test_passes(default, tmp_path):
    shutil.copy(RELEASED / "written_against" / "own_layer.py", tmp_path / "test_own.py")
    assert "2 passed" in default.pytest(tmp_path).stdout


@pytest.mark.parametrize(("name", "text"), stored("encodings.json").items())
def test_each_encoding_reads_the_same(name, text):
    assert read_text(RELEASED / "encodings" / name) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_letter_at_the_end_of_a_large_file_decides_its_encoding(tmp_path, encoding):
    text = "torch==2.3.1\n" * 300_000 + "# caf\u00e9\n"
    (tmp_path / "large.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "large.txt") == text

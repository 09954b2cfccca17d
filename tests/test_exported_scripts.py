"""Exported scripts, run on a stand-in torch by a Python that has nothing else."""

import subprocess
import sys

import pytest

from gnnrepro.model.results import StackInfo
from gnnrepro.runner.hunt_files import Finding, write_finding

ONE_CELL = 'only={"cpu": "why", "fp32": "why", "full": "why"}'
ON = 'on={"torch": ""}'
DOUBLES = "@BUG.xfail\ndef test_reported(cell): assert_equal(torch.double(2), 4)\n"
ABSENT, PRESENT, COULD_NOT_RUN = (0, "The bug is not present."), (1, "BUG PRESENT"), (3, "COULD NOT RUN")


def report(checkout, symptoms, tests, fields=ONE_CELL):
    names = "from gnnrepro.harness import Graph, assert_equal, given_graphs\n"
    checkout.report("a_bug", symptoms, names + tests, fields)


def export(checkout, *arguments):
    done = checkout.gnnrepro("export", *arguments or ["a_bug"])
    assert done.returncode == 0
    (checkout.scratch / "script.py").write_text(done.stdout, encoding="utf-8")
    return done


def run(checkout, name="venv", **torch):
    environment = checkout.venv(name, **torch)
    (environment.site / "tools.pth").unlink()
    command = [environment.python, "-I", checkout.scratch / "script.py"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=60)
    print(done.stdout)
    verdicts = [words for _, words in (ABSENT, PRESENT, COULD_NOT_RUN) if words in done.stdout]
    done.verdict = (done.returncode, *verdicts)
    return done


def test_only_the_recorded_symptoms_count_as_the_bug(checkout):
    fields = ONE_CELL + ', requires={"torch": ">=1.10"}'
    report(checkout, f'WrongValue({ON}), Raises("LookupError", r"no \\d", {ON})', DOUBLES, fields)
    export(checkout)
    stacks = {
        "fixed": ({}, ABSENT),
        "wrong": ({"patch": "def double(n): return 5"}, PRESENT),
        "raises": ({"patch": "def double(n): raise KeyError('no 2')"}, PRESENT),
        "other words": ({"patch": "def double(n): raise KeyError('yes')"}, COULD_NOT_RUN),
        "other type": ({"patch": "def double(n): raise OSError('no 2')"}, COULD_NOT_RUN),
        "too old": ({"torch": "1.9.0", "patch": "def double(n): return 5"}, COULD_NOT_RUN),
        "no torch": ({"torch": ""}, COULD_NOT_RUN),
    }
    runs = {name: run(checkout, name, **torch) for name, (torch, _) in stacks.items()}
    assert {name: done.verdict for name, done in runs.items()} == {name: right for name, (_, right) in stacks.items()}
    assert "\ntorch 2.0.0\n" in runs["fixed"].stdout and "got 5, and the right value is 4" in runs["wrong"].stdout


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in crashes and hangs through the C library.")
def test_a_crash_or_a_hang_ends_the_script(checkout):
    report(checkout, f"Crashes({ON}), Hangs(seconds=1, {ON})", DOUBLES)
    export(checkout)
    crashed = run(checkout, "crash", patch="double = lambda n: segfault()")
    assert crashed.returncode < 0 and "If the process dies now, the bug is present." in crashed.stdout
    assert run(checkout, "gil", patch="double = lambda n: hang_holding_the_gil()").returncode == 1
    # `run` waits for the pipe to close, so a child that is left behind would hold it up.
    forks = """
        import multiprocessing, time
        def double(n):
            child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(600,))
            child.start(), child.join()
    """
    assert run(checkout, "child", patch=forks).verdict == PRESENT


def test_a_broken_import_is_the_bug_and_has_its_version_printed(checkout):
    tests = "@BUG.xfail\ndef test_reported(cell):\n    import dgl\n    assert_equal(dgl.ONE, 1)\n"
    report(checkout, 'Raises("OSError", "no library", on={"dgl": ""})', tests, ONE_CELL + ', breaks_import="dgl"')
    export(checkout)
    checkout.venv().install("dgl", "2.1.0", "raise OSError('no library')")
    done = run(checkout)
    assert done.verdict == PRESENT and "\ndgl 2.1.0\n" in done.stdout


def test_another_fault_of_a_report_runs_on_the_corner_cases(checkout):
    tests = """
@BUG.xfail("loops", when=bool)
@given_graphs(Graph(1, []), where=lambda graph: has_loop(graph))
def test_loops(cell, graph): assert_equal(torch.double(len(graph.edges)), 2 * len(graph.src))
def has_loop(graph): return any(u == v for u, v in graph.edges)
"""
    report(checkout, f'WrongValue({ON}), WrongValue({ON}, label="loops")', DOUBLES + tests)
    assert "gnnrepro export a_bug::test_loops" in export(checkout).stderr
    export(checkout, "a_bug::test_loops")
    assert run(checkout, "loops", patch="def double(n): return 0 if n == 3 else 2 * n").verdict == PRESENT
    assert run(checkout, "others", patch="def double(n): return 0 if n == 1 else 2 * n").verdict == ABSENT


def test_a_finding_replays_its_input_and_its_message_stays_text(checkout):
    tests = "from gnnrepro.harness import assert_equal, given_graphs\n@given_graphs()\n"
    checkout.properties("sums", tests + "def test_it(cell, graph): assert_equal(torch.double(graph.num_nodes), 14)")
    words = ' """ \\N{ \x1b[1m \u00e9\nprint("it ran") \\'
    message, stack = f"OSError: no room at 0{words}", StackInfo("old", packages={"torch": '1"""'})
    finding = Finding("properties/sums.py::test_it[cpu-fp32-full]", "Graph(7, [])", message, stack)
    write_finding(checkout.scratch / "found.json", finding)
    export(checkout, "found.json")
    fixed = run(checkout)
    assert fixed.verdict == ABSENT and "it ran" not in fixed.stdout
    same = f"def double(n): raise OSError('no room at 12' + {words!a})"
    assert run(checkout, "same", patch=same).verdict == PRESENT
    assert run(checkout, "other", patch="def double(n): raise OSError('gone')").verdict == COULD_NOT_RUN


def test_names_of_several_modules_keep_their_meanings_and_files_come_along(checkout):
    checkout.write("fixtures/saved/four.txt", "4")
    checkout.write(
        "repros/torch/_more.py", "from math import floor as cut\nSTEP = 1\ndef after(n): return cut(n + STEP)"
    )
    tests = """
from math import ceil as cut
from pathlib import Path
from repros.torch import _more
from repros.torch._more import STEP as ONE
STEP, version, _plain = 10, "mine", "mine"
FOUR = Path(__file__).parents[2] / "fixtures" / "saved" / "four.txt"
def main(): return Graph(2, [(0, 1)])
EARLY = main().in_degrees
def with_a_word(test): return lambda cell: test(cell, "mine")
class Holder:
    def get(self, after=ONE): return _more.after(after + 0.5)
@BUG.xfail
@with_a_word
def test_reported(cell, word):
    got = [Holder().get(), cut(0.5), STEP, version, _plain, word, EARLY, FOUR.read_text()]
    assert_equal(got, [2, 1, 10, "mine", "mine", "mine", [0, 1], "4"])
"""
    report(checkout, f"WrongValue({ON})", tests)
    export(checkout)
    (checkout.root / "fixtures/saved/four.txt").unlink()
    assert run(checkout).verdict == ABSENT

"""A waiver and a results file outlive the suite that wrote them, and never give a false pass or a false block."""

import re
import runpy
from dataclasses import replace
from datetime import date

import pytest

from gnnrepro.model.results import Result, Run, StackInfo
from gnnrepro.model.snapshots import Snapshot
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.gate import editions
from gnnrepro.runner.gate.across_suites import compare
from gnnrepro.runner.gate.repeats import settle
from gnnrepro.runner.gate.verdict import decide, why_incomparable
from gnnrepro.runner.gate.waivers import Waiver, read_waivers, ready_to_paste
from gnnrepro.runner.results_files import read_run

RELEASED = ROOT / "tests" / "released"
TODAY = date(2027, 1, 10)
REPORT, LATER_REPORT = "two_hop_misplaces_edge_attr", "two_hop_invalid_csr"
REPORTED = f"repros/pyg/{REPORT}.py::test_reported[cpu-fp32-full]"
ANY_GRAPH = f"repros/pyg/{REPORT}.py::test_any_graph[cpu-fp32-full]"
NEW_CELL = f"repros/pyg/{REPORT}.py::test_reported[cpu-amp-full]"  # It sorts before the released ones.
NEW_TEST = f"repros/pyg/{REPORT}.py::test_not_yet_written[cpu-fp32-full]"
LATER = f"repros/pyg/{LATER_REPORT}.py::test_reported[cpu-fp32-full]"
ENTRY = "properties/pyg/structure_transforms.py::TwoHop[cpu-fp32-full]"
NEW_ENTRY = "properties/pyg/structure_transforms.py::NotYetWritten[cpu-fp32-full]"
STEADY = "properties/both/same_formula.py::GATConv[cpu-fp32-full]"
CLEAN, AFFECTED = "2.4.0", "2.6.1"


def known(test, kind="wrong_value", report=REPORT):
    return Result(test, "known", report, "KeyError: 1", kind)


def failed(test, kind="wrong_value", message="is 1"):
    return Result(test, "failed", REPORT if test.startswith("repros") else "", message, kind)


def passed(test, **fields):
    return Result(test, "passed", **fields)


def run(tests, pyg=AFFECTED, suite="new"):
    packages = {"torch": "2.3.1", "torch-geometric": pyg}
    return Run(StackInfo("s", packages=packages), [*tests, passed(STEADY)], suite, finished=True)


def gate(baseline, candidate, waivers=()):
    assert not why_incomparable(baseline, candidate)
    comparison = compare(baseline, candidate)
    verdict = decide(baseline, candidate, settle(comparison.changes, None, None), today=TODAY, waivers=waivers)
    comparison.amend(verdict)
    return verdict


def breaking(tests, waivers=()):
    return gate(run([passed(test.id) for test in tests], CLEAN), run(tests), waivers)


def pasted(verdict):
    texts = (ready_to_paste(finding.id, TODAY, verdict.edition) for finding in verdict.blocking)
    return [Waiver(re.search(r"finding: (\S+)", text)[1], "why", TODAY) for text in texts]


def test_the_first_edition_is_the_release():
    assert (editions.FOLDER / "0.json").read_text() == (RELEASED / "test_ids.json").read_text()


def test_every_test_is_in_an_edition():
    unlisted = runpy.run_path(ROOT / "tests" / "list_new_tests.py")["unlisted_tests"]()
    assert not unlisted, "run `python tests/list_new_tests.py`, and commit what it writes"


@pytest.mark.parametrize(
    ("more", "word"),
    [
        ([known(NEW_CELL), known(NEW_TEST), known(NEW_ENTRY)], "pass"),
        ([known(ENTRY)], "block"),  # The release had this test, and it did not fail.
        ([known(NEW_CELL, "crash")], "block"),
        ([failed(NEW_CELL)], "block"),
    ],
)
def test_the_released_waiver_covers_what_was_added_for_its_cause(more, word):
    assert breaking([known(REPORTED), known(ANY_GRAPH), *more], read_waivers(RELEASED / "waivers.yaml")).word == word


@pytest.mark.parametrize(
    ("then", "now", "waived"),
    [
        ([failed(REPORTED)], [failed(REPORTED), failed(NEW_CELL, message="is 2")], True),
        ([failed(REPORTED)], [failed(REPORTED, message="is 2"), failed(NEW_CELL)], False),
        ([failed(ENTRY)], [failed(ENTRY), failed(NEW_ENTRY)], False),
        ([known(REPORTED)], [known(NEW_CELL)], False),
        ([known(REPORTED), known(ANY_GRAPH)], [known(REPORTED)], False),
        ([known(REPORTED), known(ENTRY)], [known(REPORTED), known(ENTRY, "raised", LATER_REPORT)], True),
        ([failed(ENTRY, "raised", "KeyError: 1")], [known(t, "raised", LATER_REPORT) for t in (ENTRY, LATER)], True),
        ([failed("yours:a.py::b", "raised")], [failed(f"yours:a.py::{name}", "raised") for name in "bc"], False),
    ],
)
def test_a_waiver_is_matched_over_the_tests_of_its_edition(then, now, waived):
    assert len(breaking(now, pasted(breaking(then))).waived) == waived


def test_a_later_report_is_not_waived_with_the_one_whose_test_it_took():
    now = [known(REPORTED), known(ENTRY, "raised", LATER_REPORT)]
    (finding,) = breaking(now, pasted(breaking([known(REPORTED), known(ENTRY)]))).blocking
    assert finding.tests == [ENTRY]


def test_a_waiver_of_a_later_edition_tells_its_own_tests_from_later_ones(monkeypatch):
    monkeypatch.setattr(editions, "listed_tests", lambda: {REPORTED: 0, STEADY: 0, NEW_CELL: 1})
    monkeypatch.setattr(editions, "next_edition", lambda: 2)
    waivers = pasted(gate(run([passed(REPORTED), passed(NEW_CELL)], CLEAN), run([known(REPORTED), passed(NEW_CELL)])))
    assert breaking([known(REPORTED), known(NEW_TEST)], waivers).word == "pass"
    assert breaking([known(REPORTED), known(NEW_CELL)], waivers).word == "block"


SAVED = Snapshot("directed", "weight:2x3", "7x2", "1.5 10")


@pytest.mark.parametrize(
    ("pyg", "before", "after", "word"),
    [
        (CLEAN, [passed(REPORTED)], [known(REPORTED), known(NEW_TEST)], "block"),
        (CLEAN, [passed(REPORTED)], [passed(REPORTED), passed(NEW_TEST)], "pass"),
        (AFFECTED, [known(REPORTED)], [known(REPORTED), known(NEW_TEST)], "pass"),
        (AFFECTED, [passed(ENTRY)], [known(ENTRY)], "pass"),  # The entry has come to show a bug that both have.
        (AFFECTED, [Result(REPORTED, "fixed")], [known(REPORTED)], "inconclusive"),
        (CLEAN, [passed(REPORTED)], [failed(REPORTED)], "inconclusive"),
        (CLEAN, [failed(ENTRY)], [known(ENTRY)], "inconclusive"),
        (CLEAN, [], [known(NEW_TEST)], "inconclusive"),
        (CLEAN, [], [failed(NEW_ENTRY)], "inconclusive"),
        ("2.3.1", [], [known(NEW_TEST)], "pass"),  # The baseline could not have run it.
        (CLEAN, [passed(REPORTED), passed(NEW_TEST)], [passed(REPORTED)], "pass"),
        (CLEAN, [passed(ENTRY)], [Result(ENTRY, "not_run", message="a is absent")], "inconclusive"),
        (CLEAN, [passed(ENTRY)], [Result(ENTRY, "not_run", message="torch-geometric is not installed")], "block"),
        (CLEAN, [passed("imports::torch")], [failed("imports::torch", "raised")], "block"),
        (CLEAN, [passed(ENTRY, snapshots=[SAVED])], [passed(ENTRY, snapshots=[SAVED])], "pass"),
        (
            CLEAN,
            [passed(ENTRY, snapshots=[SAVED])],
            [passed(ENTRY, snapshots=[SAVED._replace(numbers="2 10")])],
            "inconclusive",
        ),
    ],
)
def test_a_difference_between_two_suites_counts_only_if_it_is_vouched_for(pyg, before, after, word):
    verdict = gate(run(before, pyg, "old"), run(after))
    assert verdict.word == word and all("gnnrepro run STACK --results" in doubt for doubt in verdict.doubts)


def test_the_released_baseline_serves_a_grown_suite():
    baseline, candidate = (read_run(RELEASED / name) for name in ("baseline.json", "candidate.json"))
    grown = replace(candidate, suite="grown", tests=[*candidate.tests, known(NEW_CELL), passed(NEW_ENTRY)])
    verdict = gate(baseline, grown)
    assert [finding.tests for finding in verdict.blocking] == [[REPORTED, ANY_GRAPH]]
    assert verdict.untested[0].startswith("2 tests that the baseline's suite lacks")
    assert gate(baseline, grown, read_waivers(RELEASED / "waivers.yaml")).word == "pass"


def test_suites_of_which_neither_grew_from_the_other_are_not_compared():
    assert "different suites" in why_incomparable(run([passed(ENTRY)], suite="old"), run([passed(REPORTED)]))[0]

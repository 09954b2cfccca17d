"""The gate's table, its grouping, repeating and waivers, as pure functions."""

from datetime import date

import pytest

from gnnrepro.model.results import Result, Run, StackInfo
from gnnrepro.model.snapshots import Snapshot
from gnnrepro.runner.documents import Item, as_markdown
from gnnrepro.runner.gate.changes import Change, Effect, changes_between
from gnnrepro.runner.gate.findings import group
from gnnrepro.runner.gate.repeats import Settled, settle
from gnnrepro.runner.gate.verdict import decide, why_incomparable
from gnnrepro.runner.gate.waivers import Waiver

TEST = "repros/dgl/a.py::test_it[cpu-fp32-full]"
OTHER = "repros/dgl/b.py::test_it[cpu-fp32-full]"
TODAY = date(2027, 1, 10)


def result(outcome, kind="", message="", test=TEST, **fields):
    return Result(test, outcome, "a", message, kind, **fields)


def run(*tests, **fields):
    steady = result("passed", test="properties/c.py::test_it[cpu-fp32-full]")
    return Run(StackInfo("s"), [*tests, steady], **{"finished": True, **fields})


RIGHT, ABSENT = result("passed"), result("not_run", message="no GPU")
KNOWN, RAISED = result("known", "raised", "KeyError: 1"), result("failed", "raised", "KeyError: 1")
WRONG = result("failed", "wrong_value", "is 1")


@pytest.mark.parametrize(
    ("before", "after", "effect"),
    [
        (RIGHT, RIGHT, Effect.NONE),
        (RIGHT, result("fixed"), Effect.NONE),
        (RIGHT, KNOWN, Effect.BROKE),
        (result("fixed"), KNOWN, Effect.BROKE),
        (RIGHT, result("hung", "hang"), Effect.BROKE),
        (RIGHT, ABSENT, Effect.LOST),
        (RIGHT, result("not_run", retired=True), Effect.RETIRED),
        (KNOWN, KNOWN, Effect.CARRIED),
        (KNOWN, RAISED, Effect.CARRIED),  # The same cause, past the end of the record's range.
        (KNOWN, result("known", "raised", "KeyError: reworded"), Effect.CARRIED),
        (KNOWN, result("failed", "raised", "TypeError: new"), Effect.DIFFERENT),
        (KNOWN, result("known", "wrong_value"), Effect.WORSE),
        (RAISED, result("crashed", "crash"), Effect.WORSE),
        (RAISED, result("failed", "raised", "KeyError: 2"), Effect.CARRIED),
        (WRONG, result("failed", "wrong_value", "is 1", graph="Graph(1, [])"), Effect.DIFFERENT),
        (WRONG, result("failed", "wrong_value", "is 7"), Effect.DIFFERENT),
        (result("known", "wrong_value", "is 1"), result("failed", "wrong_value", "is 7"), Effect.DIFFERENT),
        (WRONG, WRONG, Effect.CARRIED),
        (KNOWN, result("fixed"), Effect.FIXED),
        (RAISED, RIGHT, Effect.FIXED),
        (KNOWN, ABSENT, Effect.NO_LONGER_TESTED),
        (ABSENT, RAISED, Effect.NEWLY_TESTED),
        (ABSENT, RIGHT, Effect.NONE),
    ],
)
def test_the_table(before, after, effect):
    assert Change(before, after).effect is effect


def test_a_broken_import_is_one_finding():
    ids = ["imports::torch_geometric", TEST, OTHER]
    broken = [result("failed", "raised", "OSError: gone", ids[0])]
    broken += [result("not_run", "", "torch-geometric does not import", test) for test in ids[1:]]
    (finding,) = group(changes_between(run(*(result("passed", test=test) for test in ids)), run(*broken)))
    assert (finding.summary, finding.tests) == ("import torch_geometric fails: OSError: gone", ids)


def test_the_report_that_explains_a_broken_import_joins_its_finding():
    ids = ["imports::dgl", TEST, OTHER]
    after = [*(result("known", "raised", "OSError", test) for test in ids[:2]), result("not_run", "", "absent", OTHER)]
    (finding,) = group(changes_between(run(*(result("passed", test=test) for test in ids)), run(*after)))
    assert finding.example.is_broken_import and finding.tests == ids


def answering(answer):
    return lambda inputs: dict.fromkeys(inputs, answer)


def test_a_difference_blocks_only_if_it_repeats():
    changes = [Change(RIGHT, WRONG)]
    assert settle(changes, answering(RIGHT), answering(WRONG)).findings[0].repeated
    assert not settle(changes, None, answering(WRONG)).findings[0].repeated
    assert settle(changes, None, None).findings[0].effect.blocks
    for again in ((RIGHT, RIGHT), (WRONG, WRONG)):
        settled = settle(changes, *map(answering, again))
        assert (settled.findings, len(settled.flaky)) == ([], 1)
        assert decide(run(RIGHT), run(WRONG), settled, today=TODAY).exit_code == 3


def test_a_graph_that_fails_on_both_stacks_is_carried():
    on_graph = result("failed", "wrong_value", "is 1", graph="Graph(2, [])")
    asked = []

    def baseline(inputs):
        asked.append(inputs)
        return {TEST: on_graph}

    settled = settle([Change(RIGHT, on_graph)], baseline, answering(on_graph))
    assert asked == [{TEST: "Graph(2, [])"}]
    assert ([finding.effect for finding in settled.findings], settled.flaky) == ([Effect.CARRIED], [])


@pytest.mark.parametrize(("outcome", "effects", "flaky"), [("known", [Effect.NEWLY_TESTED], 0), ("failed", [], 1)])
def test_a_known_bug_on_an_input_that_the_baseline_cannot_run_is_newly_tested(outcome, effects, flaky):
    on_case = result(outcome, "wrong_value", "is 1", graph='Case(2, [], check="EdgeIndex")')
    settled = settle([Change(RIGHT, on_case)], answering(result("not_run")), answering(on_case))
    assert ([finding.effect for finding in settled.findings], len(settled.flaky)) == (effects, flaky)


def verdict_with(waivers, *failures):
    before, after = run(*(result("passed", test=failure.id) for failure in failures)), run(*failures)
    return decide(before, after, Settled(group(changes_between(before, after))), today=TODAY, waivers=waivers)


def test_a_waiver_covers_its_own_finding_until_it_expires():
    name = verdict_with([], RAISED).blocking[0].id
    assert verdict_with([Waiver(name, "why", TODAY)], RAISED).word == "pass"
    expired = verdict_with([Waiver(name, "why", date(2027, 1, 9))], RAISED)
    assert expired.word == "block" and "expired" in expired.warnings[0]
    for others in (
        [WRONG],
        [result("failed", "raised", "TypeError")],
        [RAISED, result("failed", "raised", "KeyError: 1", OTHER)],
    ):
        verdict = verdict_with([Waiver(name, "why", TODAY)], *others)
        assert verdict.word == "block" and "unused" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("baseline", "reason"),
    [
        (run(RIGHT, finished=False), "did not finish"),
        (run(RIGHT, selection=["keyword=a"]), "only part"),
        (run(RIGHT, suite="another"), "different suites"),
        (run(), "different suites"),
        (Run(StackInfo("s"), [ABSENT], finished=True), "tested nothing"),
    ],
)
def test_runs_that_cannot_be_compared(baseline, reason):
    assert reason in why_incomparable(baseline, run(RIGHT))[0]


def test_require_cuda():
    on_gpu = run(result("passed", test=TEST.replace("cpu", "cuda")))
    assert decide(on_gpu, on_gpu, Settled([]), today=TODAY, require_cuda=True).word == "pass"
    assert decide(run(RIGHT), on_gpu, Settled([]), today=TODAY, require_cuda=True).word == "inconclusive"


def test_text_stays_text_in_markdown():
    page = as_markdown([Item("<b>[x](y) @team #1\n# no", (("Input", "a `` b\n<i>"),), "```")])
    joiner = "\N{WORD JOINER}"
    assert page.splitlines() == [
        rf"- \<b\>\[x\](y) @{joiner}team \#{joiner}1 \#{joiner} no",
        "  - Input: ``` a `` b <i> ```",
        *("    ````", "    ```", "    ````"),
    ]


SNAPSHOT = Snapshot("directed", "lin.weight:2x3 eps=1", "7x2", "1.5 10 -2 20")


@pytest.mark.parametrize(
    ("now", "said"),
    [
        ({}, None),
        ({"numbers": "1.50001 10 -2 20"}, None),
        ({"numbers": "1.5 10"}, None),  # The gradient raised, which the test itself reports.
        ({"numbers": "1.51 10 -2 20"}, "the output was 1.5, and is 1.51"),
        ({"numbers": "1.5 10 nan nan"}, "the inputs' gradient was -2"),
        ({"numbers": "9 10 -2 20", "bugs": "a!"}, None),
        ({"shapes": "7x1"}, "were 7x2, and are 7x1"),
        ({"weights": "lin.weight:3x2 eps=1", "bugs": "a!"}, "of another shape: lin.weight"),
        ({"weights": "lin.weight:2x3 bias:2"}, "unexpected: eps; missing: bias"),
        ({"case": "another"}, "Layer(option) is absent"),
    ],
)
def test_a_snapshot_that_differs_blocks(now, said):
    notes = ["Layer(option) is absent"] if "case" in now else []
    before, after = result("passed", snapshots=[SNAPSHOT]), result("passed", snapshots=[SNAPSHOT._replace(**now)])
    after.notes = notes
    blocking = [change.after for change in changes_between(run(before), run(after)) if change.effect.blocks]
    assert [(test.id, said in test.message) for test in blocking] == ([(f"saved:{TEST}", True)] if said else [])


@pytest.mark.parametrize(
    ("before", "after", "comparable"),
    [("a a!", "a a!", True), ("a", "a a!", True), ("a a!", "a", False), ("a", "", False), ("", "a a!", False)],
)
def test_a_bug_that_is_only_predicted_excuses_no_new_number(before, after, comparable):
    assert SNAPSHOT._replace(bugs=before).is_comparable_with(SNAPSHOT._replace(bugs=after)) is comparable


def test_runs_of_different_seeds_get_a_warning():
    same, other = (decide(run(), run(seed=seed), Settled([]), today=TODAY).warnings for seed in (0, 1))
    assert not same and "different seeds" in other[0]

"""What must hold of version ranges, the gate's judgement and the readers, on seeded inputs."""

import json
import operator
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnrepro.model import results
from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import satisfies
from gnnrepro.model.results import Result, Run, StackInfo, run_as_json
from gnnrepro.runner.gate.changes import changes_between
from gnnrepro.runner.gate.repeats import settle
from gnnrepro.runner.gate.verdict import decide
from gnnrepro.runner.gate.waivers import Waiver, read_waivers
from gnnrepro.runner.nightly.nights import read_night
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks.matrix import read_matrix
from gnnrepro.runner.stacks.requirement_files import read_recipe

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
SAMPLES = Path(__file__).parent / "samples"
TODAY = date(2027, 1, 10)
COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
READERS = {
    "results.json": read_run,
    "merged.json": read_night,
    "matrix.yaml": read_matrix,
    "waivers.yaml": read_waivers,
    "requirements.txt": read_recipe,
    "environment.yml": read_recipe,
}

releases = st.lists(st.sampled_from([0, 1, 2, 9, 10]), min_size=1, max_size=3)
suffixes = st.sampled_from(["", "+cu121", "a0+git1", "rc1", ".dev20270101+cpu", ".post1"])
ranges = st.lists(st.lists(st.tuples(st.sampled_from(list(COMPARE)), releases), max_size=2), min_size=1, max_size=3)
failures = st.tuples(
    st.sampled_from([results.KNOWN, results.FAILED]),
    st.sampled_from([results.RAISED, results.WRONG_VALUE, results.CRASH, results.HANG]),
    st.sampled_from(["KeyError: 1", "TypeError: a"]),
)
behaviours = failures | st.sampled_from([("passed", "", ""), ("fixed", "", ""), ("not_run", "", "no GPU")])
upgrades = st.lists(st.tuples(behaviours, behaviours), max_size=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a folder")


def dotted(release):
    return ".".join(map(str, release))


@seeded
@given(releases, suffixes, ranges)
def test_a_range_compares_releases_as_numbers_whatever_follows_them(release, suffix, alternatives):
    def holds(sign, bound):
        return COMPARE[sign]([*release, 0, 0][:3], [*bound, 0, 0][:3])

    text = " || ".join(",".join(sign + dotted(bound) for sign, bound in part) for part in alternatives)
    expected = any(all(holds(*limit) for limit in part) for part in alternatives)
    assert satisfies({"dgl": dotted(release) + suffix}, {"dgl": text}) == expected
    assert not satisfies({"torch": dotted(release)}, {"dgl": text})


def run_of(behaviours):
    tests = [
        Result(f"properties/p{number}.py::test_it[cpu-fp32-full]", outcome, "", message, kind)
        for number, (outcome, kind, message) in enumerate([("passed", "", ""), *behaviours])
    ]
    return Run(StackInfo("s"), tests, finished=True)


def runs_of(upgrade):
    return run_of(before for before, _ in upgrade), run_of(after for _, after in upgrade)


def judge(baseline, candidate, waivers=()):
    settled = settle(changes_between(baseline, candidate), None, None)
    return decide(baseline, candidate, settled, today=TODAY, waivers=waivers)


@seeded
@given(st.lists(behaviours, max_size=5))
def test_no_change_passes_and_so_does_fixing_everything(behaviours):
    assert judge(run_of(behaviours), run_of(behaviours)).word == "pass"
    assert judge(run_of(behaviours), run_of([("passed", "", "")] * len(behaviours))).word == "pass"


@seeded
@given(upgrades)
def test_whatever_stops_behaving_right_blocks_once_and_nothing_that_behaves_right_does(upgrade):
    baseline, candidate = runs_of(upgrade)
    was, still = ({t.id for t in run.tests if t.outcome in results.BEHAVED_RIGHT} for run in (baseline, candidate))
    verdict = judge(baseline, candidate)
    blocked = [test for finding in verdict.blocking for test in finding.tests]
    assert was - still <= set(blocked) and not still & set(blocked) and len(blocked) == len(set(blocked))
    assert verdict.exit_code == bool(blocked)
    backwards = judge(baseline, replace(candidate, tests=candidate.tests[::-1]))
    assert [finding.id for finding in backwards.blocking] == [finding.id for finding in verdict.blocking]


@seeded
@given(upgrades, failures)
def test_waivers_cover_their_findings_and_never_one_failure_more(upgrade, failure):
    waivers = [Waiver(finding.id, "why", TODAY) for finding in judge(*runs_of(upgrade)).blocking]
    assert judge(*runs_of(upgrade), waivers).word == "pass"
    assert judge(*runs_of([*upgrade, (("passed", "", ""), failure)]), waivers).word == "block"


@seeded
@given(st.text(), st.sampled_from(results.OUTCOMES), st.floats(0, 1e6), st.data())
def test_results_come_back_as_written_and_never_when_cut_off(folder, text, outcome, seconds, data):
    run = Run(StackInfo(text, packages={text: text}), [Result(text, outcome, message=text, seconds=seconds)])
    written = json.dumps(run_as_json(run))
    (folder / "run.json").write_text(written)
    assert read_run(folder / "run.json") == run
    (folder / "run.json").write_text(written[: data.draw(st.integers(0, len(written) - 1))])
    with pytest.raises(BadInput, match=r"run\.json: cut off"):
        read_run(folder / "run.json")


@pytest.mark.parametrize("name", READERS)
@settings(seeded, max_examples=25)
@given(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]), st.data())
def test_any_encoding_line_ending_and_blank_line_reads_the_same(folder, name, encoding, data):
    clean = (SAMPLES / name).read_text(encoding="utf-8")
    (folder / name).write_text(clean, encoding="utf-8")
    expected = READERS[name](folder / name)
    endings = ["\n", "\r\n", "\r", "  \n", "\n\n", *([] if name.endswith(".json") else ["  # a: b\n", "\n# -r c\n"])]
    saved = "".join(line + data.draw(st.sampled_from(endings)) for line in clean.splitlines())
    (folder / name).write_bytes(saved.encode(encoding))
    assert READERS[name](folder / name) == expected


SLIPS = [
    *"[]{}:,-'\"\\&*!|>#@=;/ \t\n\0",
    "",
    "null",
    "[]",
    "{}",
    "<<: ",
    "? ",
    "-r ",
    " --",
    "\\U99999999",
    "1e999",
    "é",
]


@pytest.mark.parametrize("name", READERS)
@seeded
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), st.sampled_from(SLIPS)), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(folder, name, slips):
    text = (SAMPLES / name).read_text(encoding="utf-8")
    for where, lost, typed in slips:
        start = where % len(text)
        text = text[:start] + typed + text[start + lost :]
    (folder / name).write_text(text, encoding="utf-8")
    try:
        READERS[name](folder / name)
    except BadInput as refusal:
        assert str(refusal).startswith(str(folder / name))

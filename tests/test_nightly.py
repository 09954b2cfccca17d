"""The nightly's steps, from the plan to the issue."""

import json

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.results import Result, Run, StackInfo, write_run
from gnnrepro.runner.nightly import tracker
from gnnrepro.runner.nightly.expected_reports import expected_reports
from gnnrepro.runner.nightly.news import news_of
from gnnrepro.runner.stacks.matrix import SWEEP, read_matrix

MATRIX = """
format: 1
stacks:
  one: {python: 3.11, pip: [torch]}
  two: {python: 3.11, pip: [torch]}
  gpu: {python: 3.11, pip: [torch], cuda: 12.0}
"""
RAISING = "def double(number):\n    raise ValueError('too big')"


def test_the_plan_has_cuda_stacks_only_where_there_is_a_runner(checkout):
    checkout.write("matrix.yaml", MATRIX)
    plans = [json.loads(checkout.gnnrepro("nightly", "plan", "--gpu-runner", label).stdout) for label in ("", "big")]
    assert [job["stack"] for job in plans[0]["include"]] == ["one", "two"]
    assert plans[1]["include"][-1] == {"stack": "gpu", "runner": "big"}


def test_three_nights(checkout):
    checkout.write("matrix.yaml", MATRIX)
    tests = "@BUG.xfail\ndef test_it(cell):\n    assert_equal(torch.double(2), 4)"
    checkout.report("bug", 'Raises("ValueError", "too big", on={"torch": "==2.0.0"})', tests)

    def night(number, **stacks):
        for name, (version, patch) in stacks.items():
            stack = checkout.venv(f"{name}{number}", version, patch)
            checkout.gnnrepro("run", stack, "--results", f"results{number}/{name}.json")
        files = ["--results", f"results{number}", "--previous", f"night{number - 1}/merged.json"]
        done = checkout.gnnrepro("nightly", "merge", *files, "--out", f"night{number}")
        sections = (checkout.scratch / f"night{number}" / "issue.md").read_text().split("### ")[1:]
        return done.returncode, {
            section.partition(" (")[0]: section for section in sections if "Stacks\n" not in section
        }

    assert night(1, one=("2.0.0", RAISING), two=("2.1.0", "")) == (0, {})

    code, sections = night(2, one=("2.1.0", ""), two=("2.2.0", "double = abs"))
    assert (code, list(sections)) == (
        1,
        ["Broke since the night before", "Fixed upstream", "Reports that reproduce on no stack"],
    )
    assert "torch 2.1.0 -> 2.2.0" in sections["Broke since the night before"]
    assert "one: bug: The title." in sections["Fixed upstream"]

    code, sections = night(3, two=("2.2.0", "double = abs"))
    assert "- two: " in sections["Failing, and no record says why"]
    assert "- one\n" in sections["Stacks that gave no answer"]


ENTRY = "properties/pyg/attention.py::TransformerConv[cpu-fp32-full]"
REPORTED = "repros/pyg/power_mean_capped.py::test_reported[cpu-fp32-full]"


@pytest.mark.parametrize(
    ("test", "outcomes", "seed", "version", "is_news"),
    [
        (ENTRY, ("passed", "known"), 2, "2.0", False),
        (ENTRY, ("known", "passed"), 2, "2.1", False),
        (ENTRY, ("passed", "known"), 1, "2.1", True),
        (ENTRY, ("passed", "failed"), 2, "2.0", True),
        (REPORTED, ("passed", "known"), 2, "2.1", True),
        (REPORTED, ("known", "passed"), 2, "2.1", True),
    ],
)
def test_a_new_seed_that_meets_a_recorded_bug_is_no_news(test, outcomes, seed, version, is_news):
    def night(outcome, seed, version):
        result = Result(test, outcome, kind="" if outcome == "passed" else "wrong_value")
        return {"one": Run(StackInfo("one", packages={"torch": version}), [result], finished=True, seed=seed)}

    news = news_of(night(outcomes[1], seed, version), night(outcomes[0], 1, "2.0"), {}, set())
    assert bool(news.broke or news.fixed) == is_news


@pytest.mark.parametrize(
    ("state", "news", "calls"),
    [
        (None, False, []),
        (None, True, ["create"]),
        ("OPEN", True, ["edit"]),
        ("OPEN", False, ["edit", "close"]),
        ("CLOSED", True, ["edit", "reopen"]),
    ],
)
def test_one_issue_is_kept(monkeypatch, tmp_path, state, news, calls):
    issues = [{"number": 1, "title": "Nightly matrix is slow", "state": "OPEN"}]
    issues += [{"number": 2, "title": tracker.TITLE, "state": state}] if state else []
    made = []
    monkeypatch.setattr(tracker, "_gh", lambda *arguments: made.append(arguments) or json.dumps(issues))
    tracker.update_issue(tmp_path / "issue.md", news)
    assert [call[0] for call in made[1:]] == calls
    assert all(call[1] == "2" for call in made[1:] if state)


@pytest.mark.parametrize("label", [(), ("--night", "2")])
def test_a_second_attempt_at_a_night_has_the_same_news(checkout, label):
    def merge(outcome, started, *options):
        test = Result(REPORTED, outcome, kind="" if outcome == "passed" else "raised")
        write_run(checkout.scratch / "results/one.json", Run(StackInfo("one"), [test], finished=True, started=started))
        files = ["--results", "results", "--previous", "night/merged.json", "--out", "night"]
        return checkout.gnnrepro("nightly", "merge", *files, *options).stdout

    checkout.write("matrix.yaml", MATRIX)
    merge("passed", "first night")
    first = merge("failed", "second night", *label)
    assert "Broke since the night before" in first
    assert merge("failed", "run again" if label else "second night", *label) == first
    checkout.gnnrepro("report", "night/merged.json", "--out", "site")
    assert "broke" in (checkout.scratch / "site/index.html").read_text().lower()
    assert "Broke since the night before" not in merge("failed", "third night", "--night", "3")


def test_a_report_of_a_release_that_only_the_sweep_has_is_not_missed():
    def expected(pyg):
        night = {"one": Run(StackInfo("one", packages={"torch": "1.12.1", "torch-geometric": pyg}), [])}
        return expected_reports(read_reports(), night, read_matrix(SWEEP).values())

    assert "han_conv_ignores_neighbours" in set(expected("2.0.3")) - set(expected("2.6.1"))
    assert "libxsmm_kernel_not_generated" not in expected("2.6.1")

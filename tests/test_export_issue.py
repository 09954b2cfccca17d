"""`export --issue`. benchmarks/exported_scripts.py --issue runs the real reports' scripts on the real libraries."""

import ast
import re

import pytest

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.results import KNOWN, WRONG_VALUE, Result
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.cli import main
from gnnrepro.runner.export.flattening import BUILDERS
from gnnrepro.runner.export.measurement import Output, evidence_for
from gnnrepro.runner.export.short_script import short_scripts
from gnnrepro.runner.export.subjects import subject_of_report

ON = 'on={"torch": ""}'
DOUBLES = """
from gnnrepro.harness import Graph, assert_equal

def check(graph, double):
    assert_equal(double(0), 0, "nothing")
    assert_equal([double(degree) for degree in graph.in_degrees], [2 * n for n in graph.in_degrees], "the degrees")

@BUG.xfail
def test_reported(cell):
    check(Graph(3, [(0, 2), (1, 2)]), lambda number: torch.double(number))
"""


def parameters_in(path):
    functions = [node for node in ast.parse(path.read_text(encoding="utf-8")).body if isinstance(node, ast.FunctionDef)]
    return {function.name: [argument.arg for argument in function.args.args] for function in functions}


@pytest.mark.parametrize("library", ["dgl", "pyg"])
def test_a_plain_builder_takes_what_the_real_one_takes(library):
    real = {f"{library}_{name}": each for name, each in parameters_in(PACKAGE / "harness" / f"on_{library}.py").items()}
    plain = {name: each for name, each in parameters_in(BUILDERS).items() if name.startswith(library)}
    assert plain and plain.items() <= real.items()


def test_a_script_keeps_its_cell():
    (script,) = short_scripts(subject_of_report("scatter_mean_include_self", "cuda-bf16-full"), {})
    assert "dtype=torch.bfloat16, device='cuda')" in script.text
    (script,) = short_scripts(subject_of_report("scatter_mean_include_self", "cpu-amp-full"), {})
    assert "\nwith torch.autocast('cpu'):\n" in script.text


@pytest.mark.parametrize(("release", "call"), [("0.4.1", "dgl.DGLGraph("), ("0.5.3", "dgl.graph(")])
def test_a_graph_is_made_as_the_stack_s_dgl_makes_it(release, call):
    (script,) = short_scripts(subject_of_report("set_transformer_padding_nan"), {"dgl": release})
    assert call in script.text


def issue(checkout, symptoms, patch, tests=DOUBLES):
    checkout.report("a_bug", symptoms, tests)
    done = checkout.gnnrepro("export", "a_bug", "--issue", "--stack", checkout.venv(torch="2.0.7", patch=patch))
    done.parts = dict(re.findall(r"^## (\w+)\n\n```\w*\n(.*?)\n```$", done.stdout, re.MULTILINE | re.DOTALL))
    return done


def test_an_issue_says_what_was_measured(checkout):
    done = issue(checkout, f"WrongValue({ON})", "def double(n): return 3 * n")
    assert done.returncode == 0 and done.stdout.startswith("# The title\n")
    assert done.parts["Versions"].startswith("torch 2.0.7\nPython 3.")
    assert "got = [torch.double(degree) for degree in [0, 0, 2]]\nexpected = [0, 0, 4]\n" in done.parts["Script"]
    assert (done.parts["Expected"], done.parts["Got"]) == ("the degrees: [0, 0, 4]", "the degrees: [0, 0, 6]")
    assert "- Earlier reports: owner/repo#1" in done.stdout


def test_an_error_comes_with_its_traceback_and_no_private_path(checkout):
    done = issue(checkout, f'Raises("KeyError", "no 2", {ON})', "def double(n): return n and {}['no 2']")
    assert "for degree in" in done.parts["Script"] and done.parts["Got"].endswith("KeyError: 'no 2'")
    assert 'File "script.py"' in done.parts["Got"] and str(checkout.scratch) not in done.stdout


def test_there_is_no_issue_where_the_bug_does_not_show(checkout):
    done = issue(checkout, 'WrongValue(on={"torch": "<2"})', "")
    assert (done.returncode, done.stdout) == (3, "")
    assert "a_bug does not show" in done.stderr and "expects it on torch <2" in done.stderr


def test_a_short_script_that_differs_from_the_test_is_not_shown(checkout):
    """Flattening drops the builders' unread features, and here takes one of the test's own for such."""
    tests = """
    from gnnrepro.harness import assert_equal

    @BUG.xfail
    def test_reported(cell):
        torch.w = 5
        assert_equal(torch.double(2), 4)
    """
    done = issue(checkout, f"WrongValue({ON})", "w = 3\ndef double(n): return w * n", tests)
    assert "the long script" in done.stderr and "def test_reported" in done.parts["Script"]
    assert "got 10, and the right value is 4" in done.parts["Got"]


def test_there_is_no_issue_if_no_script_shows_the_bug():
    subject = subject_of_report("scatter_mean_include_self")
    test = Result(subject.test_id, KNOWN, kind=WRONG_VALUE, message="the result: got 1, and the right value is 2")
    with pytest.raises(CannotTell, match="its script does not"):
        evidence_for(subject, test, {}, lambda script: Output(0, "The bug is not present."))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["finding.json", "--issue"], "--issue takes a report"),
        (["scatter_mean_include_self", "--stack=newest"], "need --issue"),
        (["scatter_mean_include_self", "--issue", "--stack=newst"], "newest"),
    ],
)
def test_bad_input_is_refused(capsys, arguments, cause):
    assert main(["export", *arguments]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out

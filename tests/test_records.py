"""The lint of the real records, and what the reader refuses."""

import ast
import re

import pytest

from gnnrepro.model.catalogue import read_module, read_reports
from gnnrepro.model.cells import cells_within
from gnnrepro.model.errors import BadInput
from gnnrepro.model.opt_outs import kind_of
from gnnrepro.model.packages import base_version, satisfies
from gnnrepro.model.suite import ROOT

REPORTS = read_reports()
every_report = pytest.mark.parametrize("module", REPORTS.values(), ids=REPORTS)


def releases(measured):
    return [(name, version) for name, versions in measured.items() for version in versions.split()]


def test_every_file_in_repros_is_a_report():
    assert sorted(ROOT.glob("repros/**/*.py")) == sorted(module.path for module in REPORTS.values())
    assert {module.path.parent.name for module in REPORTS.values()} == {"dgl", "pyg", "torch"}


@every_report
def test_it_reads_like_a_bug_report(module):
    bug = module.bug
    assert module.title.endswith(".") and module.story, "the docstring gives the symptom, then the cause"
    assert re.fullmatch(r"[\w.-]+/[\w.-]+#\d+", bug.source) or "forum" in bug.source or bug.unreported
    assert bug.workaround and (bug.apis or bug.breaks_import or bug.mistake)
    expects = {check.function: check.xfail is not None for check in module.checks.values()}
    assert expects["test_reported"] and not expects["test_workaround"]
    for check in module.checks.values():
        assert all(len(why.split()) >= 3 for why in check.only.values()), "`only` gives a reason"


@every_report
def test_it_has_a_severity_and_a_trigger(module):
    bug = module.bug
    assert bug.mistake or (bug.severity and (bug.triggers or bug.breaks_import or bug.everywhere))


@every_report
def test_each_opt_out_is_of_a_kind_that_fits_its_axis(module):
    reasons = {pair for check in module.checks.values() for pair in check.only.items()}
    assert not [pair for pair in reasons if not kind_of(*pair)], "docs/writing-a-report.md lists the kinds"


@every_report
def test_its_ranges_agree_with_what_was_measured(module):
    bug = module.bug
    assert bool(bug.confirmed or bug.confirmed_on_cuda) != bool(bug.unconfirmed)
    assert all(base_version(version) for measured in bug.measurements for _, version in releases(measured))
    by_device = {"cpu": (bug.confirmed, bug.clean), "cuda": (bug.confirmed_on_cuda, bug.clean_on_cuda)}
    for device, (confirmed, clean) in by_device.items():
        symptoms = [symptom for symptom in bug.symptoms if any(map(symptom.shows_in, cells_within([device])))]
        for name, version in releases(confirmed):
            within = [satisfies({name: version}, {name: symptom.on.get(name, "")}) for symptom in symptoms]
            assert any(within), f"{name} {version} is in no range for {device}"
        for name, version in releases(clean):
            predicted = [symptom for symptom in symptoms if symptom.applies({name: version}) and not symptom.without]
            assert not predicted, f"{name} {version} is clean on {device}, and a range includes it"


@every_report
def test_each_symptom_can_show_in_a_cell_that_runs(module):
    for symptom in module.bug.symptoms:
        cells = [cell for check in module.checks.values() if check.xfail == symptom.label for cell in check.cells]
        assert any(map(symptom.shows_in, cells))


@every_report
def test_it_fakes_nothing(module):
    source = module.path.read_text(encoding="utf-8")
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 7))))
    raised = [ast.unparse(node.exc) for node in nodes if isinstance(node, ast.Raise) and node.exc]
    assert all(exception.startswith("NotRun(") for exception in raised)
    assert not re.search(r"import mock|unittest|pytest\.(mark\.)?(skip|xfail|importorskip)|\bif cell\.device", source)
    # The workaround for a broken import is to choose versions, so its test may look at them.
    assert "__version__" not in source or module.bug.breaks_import


@every_report
def test_it_is_filled_in(module):
    assert not re.findall(r"TODO.*", module.path.read_text(encoding="utf-8")), "`gnnrepro new` left these for you"


GOOD = 'BUG = Bug("s", [Raises("E", "p", on={"dgl": "<1"})], "w")\n@BUG.xfail\ndef test_it(cell): ...\n'


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"E"', "RuntimeError", "not a literal"),
        ('"p"', '".*"', "would match any message"),
        ('"<1"', '"1.0"', "Invalid specifier"),
        ('"dgl"', '"pyg"', "as `torch-geometric`"),
        ("on=", 'cells=["half"], on=', "matches no cell"),
        ("on=", 'cells="fp16", on=', "must be a list"),
        ("@BUG.xfail", "", "no test is marked"),
        ("@BUG.xfail", '@BUG.xfail("typo")', "no symptom with the label"),
        ("def test_it", "@given(1)\ndef test_it", "line 3: @given has no effect here"),
        ("def test_it(cell)", "def test_it(cell", "line 3"),
    ],
)
def test_a_mistake_in_a_record_is_refused(tmp_path, old, new, cause):
    (tmp_path / "bug.py").write_text(GOOD.replace(old, new))
    with pytest.raises(BadInput, match=f"bug.py.*{cause}"):
        read_module(tmp_path / "bug.py")

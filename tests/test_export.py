"""Every report's script is sound as text. benchmarks/exported_scripts.py runs them on the real libraries."""

import ast
import builtins
import symtable
import sys

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.packages import satisfies
from gnnrepro.runner.cli import main
from gnnrepro.runner.export import subjects
from gnnrepro.runner.export.driver import outside
from gnnrepro.runner.export.script import script_for
from gnnrepro.runner.export.subjects import subject_of_report


def undefined_names(script):
    """By Python's own symbol table, and not by the exporter's reading of scopes."""
    top = symtable.symtable(script, "script.py", "exec")
    defined = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    tables, used = [top], set()
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    return used - defined - set(dir(builtins))


def imported_by(source):
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 7))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.split(".")[0] for name in names + [node.module for node in nodes if isinstance(node, ast.ImportFrom)]}


@pytest.mark.parametrize("report", read_reports())
def test_its_scripts_stand_alone(report):
    first = subject_of_report(report)
    others = [subject_of_report(f"{report}::{test}") for test in subjects.tests_of_other_faults(first)]
    allowed = {*sys.stdlib_module_names, "torch", "dgl", "torch_geometric"}
    allowed |= imported_by(first.module.path.read_text(encoding="utf-8")) - {"gnnrepro", "hypothesis"}
    for subject in (first, *others):
        script = script_for(subject)
        assert not undefined_names(script)
        assert imported_by(script) <= allowed
        assert " ".join(subject.module.bug.workaround.split()) in " ".join(ast.get_docstring(ast.parse(script)).split())
        assert "def test_workaround" not in script and "BUG = " not in script


def test_a_script_holds_only_what_its_cell_reaches():
    full, sampled = (script_for(subject_of_report("scatter_add_narrow_index", cell)) for cell in ("full", "sampled"))
    assert "NeighborLoader" in sampled and "torch_geometric" not in full
    assert not undefined_names(sampled) and "packaging" not in imported_by(sampled)
    assert "HeteroGraph" not in full and "in_degrees" not in full and "def expanded" not in full


def test_what_pyg_reads_of_the_source_is_kept():
    assert "# propagate_type: (x: torch.Tensor)" in script_for(subject_of_report("propagate_stale_type_comment"))


@pytest.mark.parametrize(
    ("name", "pattern", "cell"),
    [
        ("scatter_add_narrow_index", "", "cpu-fp32-full"),
        ("Scatter_Add_Narrow_Index", "CUDA-fp16", "cuda-fp16-full"),
        ("repros/torch/scatter_add_narrow_index.py::test_any_graph[cpu-amp-sampled]", "", "cpu-amp-sampled"),
        ("gat_under_cpu_autocast", "", "cpu-amp-full"),
        ("multi_update_max_zero", "", "cpu-fp32-sampled"),
    ],
)
def test_the_cell_is_one_in_which_the_bug_shows(name, pattern, cell):
    assert subject_of_report(name, pattern).cell == cell


def test_an_emulated_cell_says_so():
    assert "\nEmulated: " in script_for(subject_of_report("u_dot_v_backward_under_autocast"))
    assert "\nEmulated: " not in script_for(subject_of_report("u_dot_v_backward_under_autocast", "cuda"))


@pytest.mark.parametrize("ranges", [">=1.5", ">1.5,<=2", "==2.1.*", "!=2.1.*,<3", "~=2.1.0", "<1 || ==2.1", "!=1.5"])
def test_a_range_means_the_same_in_a_script(ranges):
    for release in [(0, 9, 1), (1, 5, 0), (1, 10, 2), (2, 0, 0), (2, 1, 0), (2, 1, 2), (2, 16, 0)]:
        inside = satisfies({"torch": ".".join(map(str, release))}, {"torch": ranges})
        assert eval(outside("torch", ranges), {"release": {"torch": release}.get}) != inside


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scatter_add_narow_index"], "Did you mean `scatter_add_narrow_index`?"),
        (["a::b::c"], "neither a report nor"),
        (["scatter_add_narrow_index::test_workaround"], "the tests that show its bug are test_reported"),
        (["gat_under_cpu_autocast", "--cell=fp32"], "only in cpu-amp-full, cpu-amp-sampled"),
        (["gat_under_cpu_autocast", "--cell=half"], "matches no cell"),
    ],
)
def test_bad_input_is_refused(capsys, arguments, cause):
    assert main(["export", *arguments]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out

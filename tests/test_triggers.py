"""A trigger is a claim: `scan` finds the report's own call, and does not find a workaround that changes the call."""

import ast
import keyword
import re

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.packages import module_name
from gnnrepro.model.triggers import BY_POSITION
from gnnrepro.runner.project import library_index
from gnnrepro.runner.project.meetings import meetings
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.scopes import parameters_of

REPORTS = {name: module for name, module in read_reports().items() if module.bug.triggers}
every_report = pytest.mark.parametrize("module", REPORTS.values(), ids=REPORTS)
_ABOUT_THE_USE = {"given", "len", "discarded", "uncalled", "unpacked", "defines", "accepts", "torch"}


def met_by(test, module, folder):
    """The meetings in a copy of the module that holds one test, and what that mentions."""
    tree = ast.parse(module.path.read_text(encoding="utf-8"))
    defined = {}
    for node in tree.body:
        for name in [getattr(node, "name", ""), *(getattr(each, "id", "") for each in getattr(node, "targets", ()))]:
            defined[name] = node
    defined[test].decorator_list = []
    kept = [defined[test]]
    for node in kept:
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - {"BUG"}
        kept += [defined[name] for name in names & set(defined) if defined[name] not in kept]
    tree.body = [node for node in tree.body if node in kept or isinstance(node, (ast.Import, ast.ImportFrom))]
    imports = "".join(f"import {module_name(name)}\n" for name in {*module.libraries, module.loader} if name)
    (folder / "report.py").write_text(imports + ast.unparse(tree), encoding="utf-8")
    return list(meetings(module.bug, Reading(folder)))


@every_report
def test_the_reports_own_call_is_found(module, tmp_path):
    assert met_by("test_reported", module, tmp_path)


@every_report
def test_a_workaround_that_changes_the_call_is_not_found(module, tmp_path):
    """One that keeps the call, and changes its input or its result, says so in its docstring."""
    source = ast.parse(module.path.read_text(encoding="utf-8"))
    (test,) = (node for node in source.body if getattr(node, "name", "") == "test_workaround")
    keeps_the_call = "The call stays" in (ast.get_docstring(test) or "")
    # A trigger that lies in the data alone has no call to change.
    found = [each for each in met_by("test_workaround", module, tmp_path) if each.trigger.when or each.is_certain]
    assert bool(found) == keeps_the_call, [(each.trigger, ast.unparse(each.at.node)) for each in found]


@every_report
def test_a_trigger_names_what_the_library_has(module):
    for trigger in module.bug.triggers:
        asked = set(re.findall(r"(?<![\w.])(call\.)?([A-Za-z_]\w*)", re.sub(r"'[^']*'|\"[^\"]*\"", "", trigger.when)))
        asked = {(of_call, name) for of_call, name in asked if name not in {*_ABOUT_THE_USE, *keyword.kwlist}}
        asked = {(of_call, name) for of_call, name in asked if not BY_POSITION.fullmatch(name)}
        for api in trigger.apis:
            owner = api.rpartition(".")[0]
            assert api.startswith("torch.") or library_index.is_indexed(owner if library_index.is_class(owner) else api)
            for of_call, name in asked:
                signatures = [each.parameters for each in library_index.signatures(api, bool(of_call))]
                has_it = any(name in [p.arg for p in parameters_of(each)] for each in signatures)
                assert has_it or not signatures or any(each.kwarg for each in signatures), f"{api} takes no `{name}`"

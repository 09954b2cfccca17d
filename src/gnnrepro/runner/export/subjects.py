"""What a script is to show: which test, in which cell, on which inputs, and what counts as the bug."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrepro.model.catalogue import Check, Module, read_reports
from gnnrepro.model.cells import CellName, cell_matches, check_settings
from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_python
from gnnrepro.model.packages import describe_ranges
from gnnrepro.model.record import Bug, Symptom
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.export.fixture_files import with_named_graphs
from gnnrepro.runner.yaml_files import suggestion

REPORTED = "test_reported"
_CORNERS = {"given_graphs": "CORNER_GRAPHS", "given_hetero_graphs": "CORNER_HETERO_GRAPHS"}


@dataclass(frozen=True)
class Subject:
    module: Module
    test: str
    cell: CellName
    symptoms: Sequence[Symptom]
    about: Sequence[str]  # The paragraphs that head the script.
    inputs: str = ""  # An expression for the list of them, if the test takes one.
    seed: int = 0

    @property
    def check(self) -> Check:
        return self.module.checks[self.test]

    @property
    def test_id(self) -> str:
        return f"{self.module.path.relative_to(ROOT).as_posix()}::{self.test}[{self.cell}]"


def subject_of_report(name: str, cell_pattern: str = "") -> Subject:
    """`name` is a report's name or path, and may go on as a test id does: `name::test_other[cell]`."""
    parts = re.fullmatch(r"(?:[^:]*[/\\])?([^/\\:]+?)(?:\.py)?(?:::(\w+)(?:\[([\w-]+)\])?)?", name.strip(), re.I)
    reports = read_reports()
    report = parts[1].lower() if parts else name
    if not parts or report not in reports:
        raise BadInput(f"`{name}` is neither a report nor a finding's file.{suggestion(report, reports)}")
    module, test = reports[report], parts[2] or REPORTED
    assert module.bug
    # Of a test under `parametrize`, the first.
    showing = {check.function: check for check in [*module.checks.values()][::-1] if check.xfail is not None}
    if test not in showing:
        raise BadInput(f"{report}: the tests that show its bug are {', '.join(reversed(showing))}, and not {test}")
    check = showing[test]
    symptoms = [symptom for symptom in module.bug.symptoms if symptom.label == check.xfail]
    cell = _best_cell(module.report, check, symptoms, cell_pattern.lower() or parts[3])
    symptoms = [symptom for symptom in symptoms if symptom.shows_in(cell)]
    about = [module.title, module.story, _facts(module.bug, symptoms, cell)]
    return Subject(module, check.name, cell, symptoms, about, with_named_graphs(pinned_inputs(module, test)))


def other_faults(subject: Subject) -> list[str]:
    """A test for each label of the record that the subject's test does not expect."""
    checks = subject.module.checks
    first = {check.xfail: check.function for check in reversed(list(checks.values()))}
    return sorted(name for label, name in first.items() if label not in (None, checks[subject.test].xfail))


def pinned_inputs(module: Module, test: str) -> str:
    """Those that the suite tries before it generates any, and on which strictness rests."""
    text = read_python(module.path)
    functions = {node.name: node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
    for call in (node for node in functions[test].decorator_list if isinstance(node, ast.Call)):
        name, pinned = ast.unparse(call.func), [ast.unparse(argument) for argument in call.args]
        if name == "given_inputs":
            return f"[{', '.join(pinned[1:])}]"
        if name in _CORNERS:
            corners = f"filter({ast.unparse(call.keywords[0].value)}, {_CORNERS[name]})" if call.keywords else ""
            return f"[{', '.join([*pinned, '*' + (corners or _CORNERS[name])])}]"
    return ""


def _best_cell(report: str, check: Check, symptoms: Sequence[Symptom], pattern: str | None) -> CellName:
    showing = [cell for cell in check.cells if any(symptom.shows_in(cell) for symptom in symptoms)]
    try:
        check_settings([pattern] if pattern else [])
    except ValueError as error:
        raise BadInput(f"--cell: {error}") from None
    wanted = [cell for cell in showing if not pattern or cell_matches(cell, [pattern])]
    if not wanted:
        raise BadInput(f"{report}: by its record, {check.name} shows the bug only in {', '.join(showing)}")

    def cost(cell: CellName) -> tuple[bool, int, bool]:
        # Anyone has a CPU. The more symptoms, the more versions; and few have float16 kernels for a CPU.
        return cell.on_gpu, -sum(symptom.shows_in(cell) for symptom in symptoms), cell_matches(cell, ["cpu-fp16"])

    return min(wanted, key=cost)


def expected_on(symptoms: Sequence[Symptom]) -> str:
    def stacks(symptom: Symptom) -> str:
        return describe_ranges(symptom.on) + "".join(f" without {name}" for name in symptom.without)

    return "; ".join(dict.fromkeys(map(stacks, symptoms)))


def _facts(bug: Bug, symptoms: Sequence[Symptom], cell: str) -> str:
    facts = {
        "Source": bug.source,
        "Link": bug.link,
        "Pitfall": "the library works as designed, and the trap is in its use." * bug.pitfall,
        "On purpose": "a release changed this by design, and the test holds the old behaviour." * bug.on_purpose,
        "Usage mistake": "the fault is in the calling code, its data or its installation." * bug.mistake,
        "Emulated": " ".join(how for cells, how in bug.emulated.items() if cell_matches(cell, [cells])),
        "Expected on": expected_on(symptoms),
        "Unconfirmed": bug.unconfirmed,
        "Fix": bug.fix,
        "Workaround": bug.workaround,
    }
    return "\n".join(f"{label}: {text}" for label, text in facts.items() if text)

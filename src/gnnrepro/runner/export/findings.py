"""A finding of `gnnrepro hunt` as the subject of a script. Its file may come from anyone: none of it is code."""

import ast
import re
from pathlib import Path

from gnnrepro.model import literals
from gnnrepro.model.catalogue import check_of, read_module
from gnnrepro.model.errors import BadInput
from gnnrepro.model.findings import read_finding
from gnnrepro.model.packages import describe_libraries
from gnnrepro.model.record import Crashes, Hangs, Raises, Symptom, WrongValue
from gnnrepro.model.results import Result
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.export.subjects import Subject, pinned_inputs

_ANYWHERE = {"torch": ""}
_INPUTS = dict.fromkeys(("Graph", "HeteroGraph", "Case"), lambda *_, **__: None)


def subject_of_finding(path: Path) -> Subject:
    finding = read_finding(path)
    check, cell = check_of(finding.test), Result(finding.test, "").cell
    if not check or cell not in check.cells:
        raise BadInput(f"{path}: this suite has no test {finding.test}")
    module = read_module(ROOT / finding.test.partition("::")[0])
    if check.generated and (finding.graph or check.is_entry):
        try:
            literals.parse(finding.graph, _INPUTS)
        except ValueError as error:
            raise BadInput(f"{path}: `graph` is not an input written in literals: {error}") from None
        inputs = f"[{ast.unparse(ast.parse(finding.graph.strip()))}]"
    else:
        inputs = pinned_inputs(module, check.name) if check.generated else ""
    about = [
        f"{', '.join(check.needs) if check.is_entry else check.name} fails a check, on a generated input.",
        f"Found on: {describe_libraries(finding.stack.packages)}\nFailure: {finding.message[:1000]}",
        f"`{check.name}`, near the end, declares the call. The support runs the checks on it." * check.is_entry,
    ]
    return Subject(module, check.name, cell, _symptoms(finding.message), about, inputs, finding.seed)


def _symptoms(message: str) -> list[Symptom]:
    """Read back from the words of `Failure`."""
    if message.startswith("the process died"):
        return [Crashes(on=_ANYWHERE)]
    if hang := re.match(r"no answer within (\d+(?:\.\d+)?) s", message):
        return [Hangs(float(hang[1]), on=_ANYWHERE)]
    # DGL begins with a place in its C++ source, which differs from build to build. So may any number.
    error = re.match(r"([A-Z]\w*): (?:\S+:\d+: )?(.{0,60})", message, re.ASCII)
    if not error:
        return [WrongValue(on=_ANYWHERE)]
    pattern = r"\d+".join(re.escape(part).replace(r"\ ", " ") for part in re.split(r"\d+", error[2].strip()))
    raises = Raises(error[1], pattern or ".", on=_ANYWHERE)
    # A comparison may begin with a name such as `GCNConv: `.
    return [raises] if error[1].endswith("Error") else [raises, WrongValue(on=_ANYWHERE)]

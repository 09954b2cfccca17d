"""A finding of `gnnrepro hunt` as the subject of a script. Its file may come from anyone: none of it is code."""

import ast
import re
from pathlib import Path

from gnnrepro.model import literals, results
from gnnrepro.model.catalogue import module_of
from gnnrepro.model.errors import BadInput
from gnnrepro.model.ids import parse_id
from gnnrepro.model.packages import describe_libraries
from gnnrepro.model.record import Crashes, Hangs, Raises, Symptom, WrongValue
from gnnrepro.model.results import Failure
from gnnrepro.runner.export.subjects import Subject, pinned_inputs
from gnnrepro.runner.hunt_files import read_finding

_ANYWHERE = {"torch": ""}
_INPUTS = dict.fromkeys(("Graph", "HeteroGraph", "Case"), lambda *_, **__: None)


def subject_of_finding(path: Path) -> Subject:
    finding = read_finding(path)
    (module, check), cell = module_of(finding.test), parse_id(finding.test).cell
    if not module or not check or cell not in check.cells:
        raise BadInput(f"{path}: this suite has no test {finding.test}")
    if check.generated and (finding.graph or check.is_entry):
        try:
            literals.parse(finding.graph, _INPUTS)
        except ValueError as error:
            raise BadInput(f"{path}: `graph` is not an input written in literals: {error}") from None
        inputs = f"[{ast.unparse(ast.parse(finding.graph.strip()))}]"
    else:
        inputs = pinned_inputs(module, check.function) if check.generated else ""
    about = [
        f"{', '.join(check.needs) if check.is_entry else check.name} fails a check, on a generated input.",
        f"Found on: {describe_libraries(finding.stack.packages)}\nFailure: {finding.message[:1000]}",
        f"`{check.name}`, near the end, declares the call. The support runs the checks on it." * check.is_entry,
    ]
    return Subject(module, check.name, cell, _symptoms(Failure.parse(finding.message)), about, inputs, finding.seed)


def _symptoms(failure: Failure) -> list[Symptom]:
    if failure.kind == results.HANG:
        return [Hangs(failure.seconds, on=_ANYWHERE)]
    if failure.kind != results.RAISED:
        return [Crashes(on=_ANYWHERE) if failure.kind == results.CRASH else WrongValue(on=_ANYWHERE)]
    # DGL begins with a place in its C++ source, which differs from build to build. So may any number.
    words = re.sub(r"^\S+:\d+: ", "", failure.text).partition("\n")[0][:60].strip()
    pattern = r"\d+".join(re.escape(part).replace(r"\ ", " ") for part in re.split(r"\d+", words))
    raises = Raises(failure.types[0], pattern or ".", on=_ANYWHERE)
    # A comparison may begin with a name such as `GCNConv: `.
    return [raises] if failure.types[0].endswith("Error") else [raises, WrongValue(on=_ANYWHERE)]

"""`--only API`: which findings concern the APIs that a team uses, and what those call."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnrepro.model import results
from gnnrepro.model.catalogue import module_of, read_modules, read_reports
from gnnrepro.model.errors import BadInput
from gnnrepro.model.ids import SCRIPT_TESTS
from gnnrepro.model.packages import framework_of
from gnnrepro.model.results import Result
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.gate.findings import Finding
from gnnrepro.runner.processes import capture
from gnnrepro.runner.stacks.stack import Stack
from gnnrepro.runner.suite_runs import stack_environment

# DGL picks these operators by a name that it computes, so no code mentions them.
_MESSAGE_PASSING = {"update_all", "apply_edges"}
_HOMES = (
    *(f"torch_geometric{part}" for part in ("", ".nn", ".nn.aggr", ".utils", ".loader", ".transforms", ".data")),
    *(f"dgl{part}" for part in ("", ".nn.pytorch", ".ops", ".function", ".dataloading", ".sampling", ".DGLGraph")),
    *(f"torch{part}" for part in ("", ".Tensor", ".nn", ".nn.functional", ".sparse")),
)


@dataclass(frozen=True)
class Reach:
    """One API in use, and the last names of what its code can call: in its own framework, or in torch."""

    api: str
    called: frozenset[str]

    def concerns(self, framework: str, apis: Sequence[str]) -> bool:
        """`framework` is that of a report or a test. One that names no API, such as a loader's, may concern any."""
        if "torch" not in (framework, framework_of(self.api)) and framework != framework_of(self.api):
            return False
        return not apis or any(map(self._includes, apis))

    def _includes(self, api: str) -> bool:
        if framework_of(api) not in (framework_of(self.api), "torch"):
            return False
        api = api.partition("(")[0]
        parts = [part.rstrip("_") for part in api.split(".")]
        # A method of a class in use is in use, unless the class is a graph or tensor, which everything mentions.
        owner = parts[-2] if len(parts) > 2 and parts[-2][:1].isupper() else ""
        by_owner = owner in self.called and not owner.endswith(("Graph", "Data", "Tensor"))
        by_name = api.startswith("dgl.ops.") and bool(self.called & _MESSAGE_PASSING)
        nested = f"{api}.".startswith(f"{self.api}.") or self.api.startswith(f"{api}.")
        of_torch = parts[0] == "torch" and any(f"torch.{part}" in self.called for part in parts[-2:])
        return nested or of_torch or parts[-1] in self.called or by_owner or by_name


@dataclass(frozen=True)
class Scope:
    reaches: Sequence[Reach]

    def covers(self, finding: Finding) -> bool:
        if finding.example.id.startswith(SCRIPT_TESTS):
            return True
        telling = [change.after for change in finding.changes if not change.after.parts.is_import] or [finding.example]
        subjects = (subject for result in telling for subject in _subjects_of(result))
        return any(reach.concerns(*subject) for subject in subjects for reach in self.reaches)


def _subjects_of(result: Result) -> Iterator[tuple[str, Sequence[str]]]:
    """The framework and the APIs of the report that explains a result, and of the test itself."""
    report = read_reports().get(result.report) if result.outcome == results.KNOWN else None
    if report:
        yield report.framework, report.affects
    module, check = module_of(result.id)
    if module and check and module.path.parent.name != "both":
        apis = check.needs if check.is_entry else module.affects
        if apis or not report:
            yield module.framework, apis
    elif not report:  # A user's own test, or one that holds DGL to PyG.
        yield "torch", ()


def trace(apis: Sequence[str], stacks: Sequence[Stack], ran: Mapping[str, Sequence[object]] | None = None) -> Scope:
    """`ran` has the full names that a script called, each with the places at which the user's own code did."""
    meanings = {api: _meanings_of(api) for api in apis}
    own_calls = [name for name, places in (ran or {}).items() if places]
    asked = sorted({name for names in (*meanings.values(), own_calls) for name in names})
    called: dict[str, set[str]] = {}
    for stack in stacks:
        command: list[str | Path] = [stack.python, PACKAGE / "harness" / "for_the_gate" / "called_names.py", *asked]
        env = stack_environment(stack) | {"DGLBACKEND": "pytorch"}
        printed = capture(command, f"{stack.name}: cannot find what --only calls", env=env)
        for api, names in json.loads(printed.splitlines()[-1]).items():
            called.setdefault(api, set()).update(name.rstrip("_") for name in names)
    for api in apis:
        if called.keys().isdisjoint(meanings[api]):
            raise BadInput(f"--only {api}: no such name in torch, DGL or PyG on either stack")
    for name in ran or ():
        called.setdefault(name, set()).add(name.rpartition(".")[2].rstrip("_"))
    return Scope([Reach(api, frozenset(names)) for api, names in called.items()])


def _meanings_of(api: str) -> set[str]:
    """A bare name stands for itself in every framework that has it."""
    if "." in api or framework_of(api):
        return {api}
    named = (
        name.partition("(")[0]
        for module in read_modules()
        for name in (*module.affects, *(need for check in module.checks.values() for need in check.needs))
    )
    return {*(f"{home}.{api}" for home in _HOMES), *(name for name in named if name.endswith(f".{api}"))}

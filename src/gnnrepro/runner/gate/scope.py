"""`--only API`: which findings concern the APIs that a team uses, and what those call."""

import json
from collections.abc import Sequence
from pathlib import Path

from gnnrepro.model.catalogue import check_of, read_reports
from gnnrepro.model.errors import BadInput
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.gate.findings import Finding
from gnnrepro.runner.processes import capture
from gnnrepro.runner.running import stack_environment
from gnnrepro.runner.stacks.preparing import Stack

# DGL picks these operators by a name that it computes, so no code mentions them.
_MESSAGE_PASSING = {"update_all", "apply_edges"}


class Scope:
    def __init__(self, apis: Sequence[str], called: set[str]) -> None:
        self.names = {name.rstrip("_") for name in called}
        self.prefixes = tuple(f"{api}." for api in apis) + (("dgl.ops.",) if called & _MESSAGE_PASSING else ())

    def covers(self, finding: Finding) -> bool:
        """A test that names no API, such as a loader's or a user's own, may concern any."""
        for change in finding.changes:
            if change.after.is_import and len(finding.changes) > 1:
                continue
            module = read_reports().get(change.after.report)
            check = check_of(change.after.id_in_the_suite)
            named = check.needs if check and check.is_entry else module.bug.apis if module and module.bug else ()
            apis = [api.partition("(")[0] for api in named]
            if not apis or any(map(self._includes, apis)):
                return True
        return False

    def _includes(self, api: str) -> bool:
        parts = [part.rstrip("_") for part in api.split(".")]
        # A method of a class in use is in use, unless the class is a graph or tensor, which everything mentions.
        owner = parts[-2] if len(parts) > 2 and parts[-2][:1].isupper() else ""
        by_owner = owner in self.names and not owner.endswith(("Graph", "Data", "Tensor"))
        return f"{api}.".startswith(self.prefixes) or parts[-1] in self.names or by_owner


def trace(apis: Sequence[str], stacks: Sequence[Stack]) -> Scope:
    called: dict[str, set[str]] = {}
    for stack in stacks:
        command: list[str | Path] = [stack.python, PACKAGE / "harness" / "called_names.py", *apis]
        env = stack_environment(stack) | {"DGLBACKEND": "pytorch"}
        printed = capture(command, f"{stack.name}: cannot find what --only calls", env=env)
        for api, names in json.loads(printed.splitlines()[-1]).items():
            called.setdefault(api, set()).update(names)
    for api in apis:
        if api not in called:
            raise BadInput(f"--only {api}: no such name in torch, DGL or PyG on either stack")
    return Scope(apis, set().union(*called.values()))

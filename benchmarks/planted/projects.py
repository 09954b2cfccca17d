"""Whether `gate --project` blocks a fault for the smallest project that runs its line: the call that witnessed it."""

import ast
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from gnnrepro.model.catalogue import read_modules
from gnnrepro.model.results import NOT_RUN
from gnnrepro.runner.gate import project_reach
from gnnrepro.runner.gate.sides import loads_saved_files
from gnnrepro.runner.project.reading import Reading

from .faults import Fault
from .gating import Gate, built, python_of
from .scratch import scratch_stack

_SOURCES = {"dgl": "on_dgl.py", "torch_geometric": "on_pyg.py"}
BLOCKED, MISSED, UNSEEN = "blocked", "missed, though the whole gate blocks", "blocked by no test"


def project_of(fault: Fault) -> str:
    """The call, with the definitions that it names."""
    source = Path(__file__).with_name("witness").joinpath(_SOURCES[fault.package]).read_text(encoding="utf-8")
    body = ast.parse(source).body
    defined = {node.name: ast.unparse(node) for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
    for table in (node.value for node in body if isinstance(node, ast.Assign) and isinstance(node.value, ast.Dict)):
        for pairs in (each for each in ast.walk(table) if isinstance(each, ast.Dict)):
            for key, value in zip(pairs.keys, pairs.values, strict=True):
                if isinstance(key, ast.Constant) and key.value != ast.unparse(value):
                    is_input = isinstance(value, ast.Lambda) or ast.unparse(value).startswith("_")
                    defined[key.value] = f"{key.value} = ({ast.unparse(value)}){'()' * is_input}"
    parts = [fault.witness]
    for part in parts:
        parts += [
            defined[name] for name in sorted(set(re.findall(r"\w+", part)) & set(defined)) if defined[name] not in parts
        ]
    imports = [ast.unparse(node) for node in body if isinstance(node, (ast.Import, ast.ImportFrom))]
    return "\n".join([*imports, *reversed(parts)])


def outcomes(gate: Gate, faults: Sequence[Fault]) -> Iterator[tuple[Fault, str]]:
    """The likely tests run first, since any that blocks decides it."""
    modules, stacks = read_modules(), [gate.default.stack]
    ran = [test.id for test in gate.baseline.tests if test.outcome != NOT_RUN and not loads_saved_files(test)]
    for fault in faults:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "project.py").write_text(project_of(fault), encoding="utf-8")
            starts, _ = project_reach.starts_of(Reading(Path(folder)), stacks)
        reached = set(project_reach.ask(starts, [], stacks, modules)[1].test_ids(modules))
        by_id, by_source = gate.likely(fault).values()
        likely = [by_id, by_source, [test for test in ran if test not in {*by_id, *by_source}]]
        with scratch_stack(python_of(gate.default), [fault.package], fault) as prefix:
            candidate = built(str(prefix))
            if any(gate.blocking(candidate, [test for test in tests if test in reached]) for tests in likely):
                yield fault, BLOCKED
            else:
                rest = ([test for test in tests if test not in reached] for tests in likely)
                found = next(filter(None, (gate.blocking(candidate, tests) for tests in rest)), None)
                yield fault, f"{MISSED}: {found.example.id}" if found else UNSEEN

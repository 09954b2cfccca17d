"""Writing a script's `main`, which prints the versions, runs the test and gives the verdict."""

import ast
import re
import textwrap
from collections.abc import Iterator

from gnnrepro.model import results
from gnnrepro.model.packages import FRAMEWORKS, describe_ranges, module_name
from gnnrepro.model.reasons import Reason
from gnnrepro.model.record import Hangs, Raises
from gnnrepro.runner.export.subjects import Subject

_MODULES = ("dgl", "faulthandler", "platform", "pydoc", "random", "sys", "torch", "traceback")
_NAMES = {
    "gnnrepro.harness": "Cell, Graph, HeteroGraph, NotRun",
    "gnnrepro.harness.cases": "Case",
    "gnnrepro.harness.compare": "WrongValueError",
    "gnnrepro.harness.probes": "has_api",
    "gnnrepro.harness.strategies": "CORNER_GRAPHS, CORNER_HETERO_GRAPHS",
    "gnnrepro.harness.table.trial": "Trial",
    "gnnrepro.harness.tf32": "without_tf32",
    "gnnrepro.model.ranges": "is_within",
    "gnnrepro.script_parts": "could_not_run, finish, raised, time_limit, version",
}


def driver(subject: Subject, home: str, home_names: set[str], code: str) -> str:
    """The source of a module. `code` is the rest of the script, and `home_names` are those of the test's module."""
    body = [*_preparation(subject, code), f'cell = Cell("{subject.cell}")', *_verdict(subject)]
    mentioned = {node.id for node in ast.walk(ast.parse(subject.inputs)) if isinstance(node, ast.Name)}
    lines = [f"import {name}" for name in _MODULES]
    lines += [f"from {module} import {names}" for module, names in _NAMES.items()]
    lines += [f"from {home} import {name}" for name in [subject.check.function, *sorted(mentioned & home_names)]]
    lines += ["sys.excepthook = could_not_run"]
    lines += ["def main():", textwrap.indent("\n".join(body), "    "), 'if __name__ == "__main__":', "    main()"]
    return "\n".join(lines)


def _preparation(subject: Subject, code: str) -> Iterator[str]:
    module, bug = subject.module, subject.module.bug
    libraries = module.libraries_for(subject.cell)
    named = [*libraries, *([bug.breaks_import, *bug.requires] if bug else [])]
    named += [name for symptom in subject.symptoms for name in (*symptom.on, *symptom.without)]
    if "NeighborLoader" in code:
        named += ["pyg-lib", "torch-sparse"]
    packages = ", ".join(f'"{module_name(name)}"' for name in dict.fromkeys(filter(None, named)))
    yield 'print("Python", platform.python_version(), "on", platform.platform())'
    yield f"for package in [{packages}]:\n    print(package, version(package), flush=True)"

    for name, ranges in bug.requires.items() if bug else ():
        if ranges or name not in FRAMEWORKS or name not in libraries:  # Or else its import has been the check.
            outside = f'not is_within(version("{name}"), "{ranges}")' if ranges else f'version("{name}") == "absent"'
            yield _guard(outside, f"needs {describe_ranges({name: ranges})}")
    for api in (*(bug.apis if bug and not bug.breaks_import else ()), *subject.check.needs):
        # Calling an API is check enough, but a parameter may vanish into **kwargs.
        if "(" in api or not re.search(rf"\b{api.rpartition('.')[2]}\b", code):
            finder = "has_api" if "(" in api else "pydoc.locate"
            yield _guard(f'not {finder}("{api}")', Reason.ABSENT.about(api))
    if subject.cell.on_gpu:
        yield _guard("not torch.cuda.is_available()", "no GPU")

    yield "torch.set_num_threads(1)"
    yield f"torch.manual_seed({subject.seed})"
    if "torch-geometric" in libraries or re.search(r"(?<![\w.])random\.", code):
        yield f"random.seed({subject.seed})"
    if "dgl" in libraries:
        yield f"dgl.random.seed({subject.seed % 2**31})"


def _guard(condition: str, reason: str) -> str:
    return f'if {condition}:\n    raise NotRun("{reason}")'


def _verdict(subject: Subject) -> Iterator[str]:
    kinds = {symptom.kind for symptom in subject.symptoms}
    inputs = ast.parse(subject.inputs or "[]", mode="eval").body.elts  # type: ignore[attr-defined]
    loops = len(inputs) > 1 or any(isinstance(each, ast.Starred) for each in inputs)
    given = ["cell", *(["graph"] if loops else map(ast.unparse, inputs))]
    if subject.check.slots:
        given = [f"{name}={value}" for name, value in zip(subject.check.slots, given, strict=False)]
        given += [f"{name}={value!r}" for name, value in subject.check.variant.arguments.items()]
    call = f"{subject.check.function}({', '.join(given)})"
    if is_entry := subject.check.is_entry:  # It turns autocast on where it needs it.
        call = f"Trial({subject.test}, cell, {ast.unparse(inputs[0])}).run()"
    limits = [symptom.seconds for symptom in subject.symptoms if isinstance(symptom, Hangs)]
    managers = ["cell.autocast()"] * (subject.cell.precision == "amp" and not is_entry) + [
        f"time_limit({max(limits):g})" for _ in limits[:1]
    ]
    managers += ['without_tf32("cuda")'] * (subject.cell.on_gpu and not is_entry)
    if managers:
        call = f"with {', '.join(managers)}:\n    {call}"
    if loops:
        call = f"for graph in {subject.inputs}:\n{textwrap.indent(call, '    ')}"
    if results.CRASH in kinds:
        yield "faulthandler.enable()"
        yield 'print("If the process dies now, the bug is present.", flush=True)'

    signs = ["isinstance(error, WrongValueError)"] * (results.WRONG_VALUE in kinds)
    raises = (each for each in subject.symptoms if isinstance(each, Raises))
    errors = ((kind, each.pattern.pattern) for each in raises for kind in each.exceptions)
    signs += [f'raised(error, "{kind}", {_raw(pattern)})' for kind, pattern in dict.fromkeys(errors)]
    if signs:
        condition = signs[0] if len(signs) == 1 else "(\n        " + "\n        or ".join(signs) + "\n    )"
        yield f"try:\n{textwrap.indent(call, '    ')}\nexcept Exception as error:\n    if {condition}:"
        yield '        traceback.print_exc()\n        finish(1, "BUG PRESENT")\n    raise'
    else:
        yield call
    yield 'finish(0, "The bug is not present.")'


def _raw(pattern: str) -> str:
    plain = '"' not in pattern and pattern.isprintable() and not pattern.endswith("\\")
    return f'r"{pattern}"' if plain else repr(pattern)

"""Asking the two stacks about a project: which of its names they have, and which tests those names reach."""

import json
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gnnrepro.model.catalogue import Module
from gnnrepro.model.files import write_json
from gnnrepro.model.packages import framework_of
from gnnrepro.model.suite import PACKAGE
from gnnrepro.runner.gate.narrowing import FOUNDATIONS, Narrowing, apis_of
from gnnrepro.runner.processes import capture
from gnnrepro.runner.project import library_index
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.references import Found, Reference
from gnnrepro.runner.project.starts import Starts
from gnnrepro.runner.stacks.stack import Stack
from gnnrepro.runner.suite_runs import stack_environment

# Where one of these is not installed it cannot be read, and is known to build on its framework.
_KNOWN_DEPENDENTS = {
    "torch-geometric": (
        "ogb",
        "pygod",
        "torch_geometric_temporal",
        "torch_geometric_signed_directed",
        "tsl",
        "dig",
        "GCL",
    ),
    "dgl": ("ogb", "dgllife", "dglke", "openhgnn", "graphstorm", "matgl"),
}


def _ask(stack: Stack, script: str, *arguments: str | Path) -> Any:
    command: list[str | Path] = [stack.python, PACKAGE / "harness" / "for_the_gate" / script, *arguments]
    env = stack_environment(stack) | {"DGLBACKEND": "pytorch"}
    printed = capture(command, f"{stack.name}: cannot look up the project's names", env=env)
    return json.loads(printed.splitlines()[-1])


def _look_up(stack: Stack, references: Iterable[Reference], starts: Iterable[str]) -> Any:
    with tempfile.TemporaryDirectory(prefix="gnnrepro-") as folder:
        question = Path(folder, "question.json")
        write_json(question, {"references": [each._asdict() for each in references], "starts": sorted(starts)})
        return _ask(stack, "project_names.py", question)


def starts_of(reading: Reading, stacks: Sequence[Stack]) -> tuple[Starts, list[str]]:
    """With those of each package that the project imports and that builds on a framework."""
    starts = Starts()
    starts.add(reading)
    nearby = json.dumps([str(folder) for folder in (Path.cwd(), *reading.folder.parents[:2])])
    answers = [_ask(stack, "dependents.py", nearby, *reading.uses.foreign) for stack in stacks]
    for place, name in {place: name for answer in answers for place, name in answer["dependents"].items()}.items():
        starts.add(Reading(Path(place)), f"{name}/")
    absent = [name for name in answers[0]["absent"] if all(name in answer["absent"] for answer in answers)]
    for framework, dependents in _KNOWN_DEPENDENTS.items():
        for name in set(dependents) & set(absent):
            is_its_framework = (
                framework in starts.frameworks or sum(name in each for each in _KNOWN_DEPENDENTS.values()) == 1
            )
            if is_its_framework:
                starts.whole.setdefault(framework, f"{name} builds on it, and is not installed to be read")
    return starts, absent


def ask(
    starts: Starts, references: Collection[Reference], stacks: Sequence[Stack], modules: Sequence[Module]
) -> tuple[list[list[Found]], Narrowing, list[str]]:
    """What each stack says of each reference, the tests to run, and why they are more than the source shows."""
    tested = {api for module in modules for check in module.checks.values() for api in apis_of(module, check)}
    namespaces = [Reference(name, "", False, False, None, ()) for name in starts.namespaces]
    names = starts.names | set(starts.by_last_name(tested))
    names = {name for name in names if name in starts.namespaces or not _is_module(name)}
    names |= {name for framework in starts.frameworks for name in FOUNDATIONS.get(framework, ())}
    untested = {name for name in starts.names if _lacks_tests(name, tested)}
    users = {api for api in tested if framework_of(api) in set(map(framework_of, untested))}
    answers = [
        _look_up(stack, [*references, *namespaces], names | (users if stack is stacks[-1] else set()))
        for stack in stacks
    ]

    reaches: dict[str, frozenset[str]] = {name: frozenset([name.rpartition(".")[2].rstrip("_")]) for name in names}
    for name, reached in (item for answer in answers for item in answer["reaches"].items()):
        reaches[name] = reaches.get(name, frozenset()) | {each.rstrip("_") for each in reached}
    are_modules = zip(*(answer["found"][len(references) :] for answer in answers), strict=True)
    taken = [
        each.path for each, found in zip(namespaces, are_modules, strict=True) if any(f.get("is_module") for f in found)
    ]
    used = {name: reaches[name] for name in names}
    narrowing = Narrowing(frozenset(starts.frameworks), frozenset(starts.whole), taken, used)

    chosen = {api for module, check in narrowing.checks(modules) if check.is_entry for api in apis_of(module, check)}
    left = {name.rpartition(".")[2] for name in untested}.difference(*(reaches.get(api, ()) for api in chosen & users))
    narrowing = replace(narrowing, also=frozenset(api for api in users if not left.isdisjoint(reaches.get(api, ()))))
    widenings = [f"All of {framework} ran, since {why}." for framework, why in starts.whole.items()]
    widenings += [
        f"All of {name} ran, since {starts.namespaces[name]}."
        for name in taken
        if framework_of(name) not in ("torch", *starts.whole)
    ]
    return [answer["found"][: len(references)] for answer in answers], narrowing, widenings


def _is_module(name: str) -> bool:
    """To import one, or to read a name from it, is not to use all of it."""
    return name in library_index.modules()


def _lacks_tests(name: str, tested: Collection[str]) -> bool:
    """Such a function is tested only through the layers that call it, so those have to run."""
    if (
        framework_of(name) == "torch"
        or not library_index.is_indexed(name)
        or ".datasets." in library_index.canonical(name)
    ):
        return False
    return not any(api.endswith("." + name.rpartition(".")[2]) for api in tested)

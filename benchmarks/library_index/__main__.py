"""Writes the index of names and signatures that `gnnrepro scan` reads, from real releases.

Run `python -m benchmarks.library_index` when a trigger names something that the index lacks.
"""

import json
from pathlib import Path

from packaging.version import Version

from gnnrepro.model.catalogue import read_bugs
from gnnrepro.runner.processes import capture
from gnnrepro.runner.project.library_index import INDEX
from gnnrepro.runner.stacks.matrix import MATRIX
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import prepare
from gnnrepro.runner.suite_runs import stack_environment

STACKS = ("default", "newest", "dgl1.1.3", "dgl0.9.0", "pyg2.0.2", "dgl0.6.0")  # The first to have a thing names it.


def measure(name):
    modules = read_bugs().values()
    named = {api for module in modules for trigger in module.bug.triggers for api in trigger.apis}
    named |= {api.partition("(")[0] for module in modules for api in module.affects}
    stack = prepare(read_source(name, MATRIX))
    command = [stack.python, Path(__file__).with_name("in_a_stack.py"), *(n for n in named if n.startswith("torch."))]
    printed = capture(command, name, env=stack_environment(stack) | {"DGLBACKEND": "pytorch"})
    return json.loads(printed.splitlines()[-1])


def merged(measured):
    entries, name_of = {}, {}
    for stack in measured:
        for thing in stack["things"]:
            name = next((name_of[path] for path in thing["paths"] if path in name_of), thing["paths"][0])
            entry = entries.setdefault(name, {"also": [], "bases": [], "takes": {}, "call": {}})
            entry["also"] += [path for path in thing["paths"] if path not in name_of and path != name]
            name_of |= {path: name for path in thing["paths"] if path not in name_of}
            entry["bases"] += [base for base in thing.get("bases", ()) if base not in entry["bases"]]
            release = Version(stack["releases"][name.split(".")[0]]).base_version
            for key in ("takes", "call"):
                if thing.get(key) is not None:
                    entry[key].setdefault(thing[key], set()).add(release)
    for entry in entries.values():
        for key in ("takes", "call"):
            entry[key] = {text: " ".join(sorted(releases, key=Version)) for text, releases in entry[key].items()}
    return {name: {key: value for key, value in entries[name].items() if value} for name in sorted(entries)}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in merged(map(measure, STACKS)).items()]
    INDEX.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

"""Writes what `gnnrepro explain` knows of names and weights that changed, from real releases.

Run `python -m benchmarks.library_changes` after adding a release to RELEASES.
"""

import json
from pathlib import Path

from packaging.version import Version

from benchmarks.library_changes.differences import names, weights
from gnnrepro.runner.lookup.library_changes import CHANGES
from gnnrepro.runner.processes import capture
from gnnrepro.runner.stacks.matrix import MATRIX
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import prepare
from gnnrepro.runner.suite_runs import stack_environment

# Each is a stack of the matrix, and the release to lay over it.
RELEASES = {
    "dgl": [
        *(("dgl0.4.1", ""), ("dgl0.4.1", "0.4.3.post2"), ("dgl0.6.0", "")),
        *(("dgl0.9.0", ""), ("dgl1.0.4", ""), ("dgl1.1.3", ""), ("default", "")),
    ],
    "torch_geometric": [
        *(("pyg2.0.2", release) for release in ("1.7.2", "", "2.0.4", "2.1.0.post1", "2.2.0")),
        *((stack, "") for stack in ("dgl1.1.3", "pyg2.4.0", "dgl1.0.4", "default", "pyg2.7.0", "newest")),
    ],
}


def measure(library, name, release):
    stack = prepare(read_source(name, MATRIX), [f"{library.replace('_', '-')}=={release}"] if release else [])
    command = [stack.python, Path(__file__).with_name("in_a_stack.py"), library]
    return json.loads(capture(command, name, env=stack_environment(stack) | {"DGLBACKEND": "pytorch"}).splitlines()[-1])


def changes(measured):
    by_library = {}
    for library, seen in (item for stack in measured for item in stack.items()):
        by_library.setdefault(library, {}).setdefault(Version(seen["release"]).base_version, seen)
    found = {"releases": {}}
    for library, releases in by_library.items():
        releases = {release: releases[release] for release in sorted(releases, key=Version)}
        found["releases"][library] = " ".join(releases)
        found |= names(library, releases) | weights(library, releases)
    return found


def write(measured):
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in changes(measured).items()]
    CHANGES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    write([measure(library, *each) for library, stacks in RELEASES.items() for each in stacks])

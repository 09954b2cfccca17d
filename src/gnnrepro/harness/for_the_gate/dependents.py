"""A script for `gate --project`: prints which of some packages, or of those that they import, build on DGL or PyG."""

from __future__ import annotations

import json
import re
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)
_FRAMEWORKS = {"dgl", "torch_geometric", "torch_sparse", "torch_scatter", "torch_cluster", "pyg_lib"}
# Large, and known to be beneath the frameworks or beside them.
_BENEATH = {
    "torch",
    "numpy",
    "scipy",
    "pandas",
    "sklearn",
    "networkx",
    "matplotlib",
    "sympy",
    "setuptools",
    "pip",
    "pytest",
}


def _places_of(name: str) -> list[Path] | None:
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return None
    if not spec:
        return None
    places = [*(spec.submodule_search_locations or [spec.origin or ""])]
    standard = sysconfig.get_path("stdlib")
    return [Path(place) for place in places if "-packages" in place or not place.startswith(standard)]


def main(names: list[str]) -> None:
    dependents, absent, pending = {}, [], list(names)
    for name in pending:
        places = [] if name in _FRAMEWORKS | _BENEATH else _places_of(name)
        absent += [name] if places is None and name in names else []
        for place in places or ():
            files = [file for file in (place.rglob("*.py") if place.is_dir() else [place]) if file.suffix == ".py"]
            imported = {
                found.decode() for file in files if file.is_file() for found in _IMPORT.findall(file.read_bytes())
            }
            pending += sorted(imported - set(pending))
            if imported & _FRAMEWORKS:
                dependents[str(place)] = name
    print(json.dumps({"dependents": dependents, "absent": absent}))


if __name__ == "__main__":
    del sys.path[0]  # This folder, whose modules must not stand in for others.
    sys.path += json.loads(sys.argv[1])  # Where a project that edits sys.path may find more.
    main(sys.argv[2:])
